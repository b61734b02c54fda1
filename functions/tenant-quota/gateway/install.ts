import { ClusterRole, type Manifest, Namespace } from "../../../shared/index.ts";
import { GATEWAY_NAMESPACE } from "../labels.ts";

export const GATEWAY_ROLE = "lull-gateway";
export const LEADER_ROLE = "lull-gateway-leader";

const WATCH = ["get", "list", "watch"];
const LOCK = ["get", "create", "update"];

function role(name: string, rules: [group: string, resources: string[], verbs: string[]][]): Manifest {
  return {
    apiVersion: ClusterRole.apiVersion,
    kind: ClusterRole.kind,
    metadata: { name },
    rules: rules.map(([group, resources, verbs]) => ({ apiGroups: [group], resources, verbs })),
  };
}

/** The roles that gateways are bound to, and the one namespace in which the function may write workloads. */
export const GATEWAY_MANIFESTS: Manifest[] = [
  { apiVersion: Namespace.apiVersion, kind: Namespace.kind, metadata: { name: GATEWAY_NAMESPACE } },
  role(GATEWAY_ROLE, [
    ["", ["namespaces"], ["get"]],
    ["", ["configmaps", "pods", "secrets", "endpoints", "services"], WATCH],
    ["discovery.k8s.io", ["endpointslices"], WATCH],
    ["networking.k8s.io", ["ingresses", "ingressclasses"], WATCH],
    ["networking.k8s.io", ["ingresses/status"], ["update"]],
    ["", ["events"], ["create", "patch"]],
  ]),
  role(LEADER_ROLE, [
    ["", ["configmaps"], LOCK],
    ["coordination.k8s.io", ["leases"], LOCK],
  ]),
];

export function bindingNameOf(gateway: string): string {
  return `${GATEWAY_ROLE}:${gateway}`;
}
