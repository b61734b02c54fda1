import { type Condition, clusterKind, namespacedKind, type Obj } from "lull/kinds";

/* The parts of the Gateway API that lull uses. A cluster may lack its CRDs, so nothing watches these kinds. */

const API_VERSION = "gateway.networking.k8s.io/v1";

export interface Listener {
  name: string;
  protocol: "HTTP" | "HTTPS";
  port: number;
  hostname: string;
  allowedRoutes: { namespaces: { from: "All" } | { from: "Selector"; selector: { matchLabels: object } } };
  tls?: { mode: "Terminate"; certificateRefs: { group: string; kind: string; name: string }[] };
}

export interface Gateway extends Obj {
  spec: { gatewayClassName: string; listeners: Listener[]; allowedListeners?: object };
  status?: {
    conditions?: Condition[];
    addresses?: { value: string }[];
    listeners?: { name: string; conditions: Condition[] }[];
  };
}

export const Gateway = namespacedKind<Gateway>(API_VERSION, "Gateway", "gateways");
export const GatewayClass = clusterKind(API_VERSION, "GatewayClass");
