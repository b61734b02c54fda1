import { ensure, type Wanted, type Write } from "lull";
import {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  Deployment,
  groupOf,
  IngressClass,
  isOwnedBy,
  type Obj,
  RoleBinding,
  Service,
  ServiceAccount,
} from "lull/kinds";
import { madeAs } from "../copies.ts";
import type { Holds } from "../holds.ts";
import { GATEWAY_NAMESPACE } from "../labels.ts";
import { isShared, labelsOf, SHARED_ANNOTATION, SNIPPET_SWITCH, specOf, type TenantGateway } from "./api.ts";
import { controllerOfClass, DEFAULTED, deploymentSpec, isAsWanted } from "./deployment.ts";
import { bindingNameOf, GATEWAY_ROLE, LEADER_ROLE } from "./install.ts";
import type { Seen } from "./observe.ts";
import { holdsOn, withHeldLabels, withHeldParts } from "./takeover.ts";

export interface Children {
  writes: Write[];
  /** The Deployment is to have this many. */
  replicas: number;
  /** Lists the fields that stay as the nginx operator left them, by kind. */
  held: Record<string, string[]>;
}

/** Creates, repairs or adopts each child. The class is first, so that the loser of a race for it makes nothing else. */
export function ensureChildren(gateway: TenantGateway, seen: Seen): Children {
  const { name } = gateway.metadata;
  const spec = specOf(gateway);
  const labels = labelsOf(gateway);
  const metadata = { name, namespace: GATEWAY_NAMESPACE, labels };
  const bindingTo = (role: string, namespace?: string): Omit<RoleBinding, "apiVersion" | "kind"> => ({
    metadata: { name: bindingNameOf(name), namespace, labels },
    roleRef: { apiGroup: groupOf(ClusterRole), kind: ClusterRole.kind, name: role },
    subjects: [{ kind: ServiceAccount.kind, name, namespace: GATEWAY_NAMESPACE }],
  });
  const annotations = { ...madeAs({ name: spec.ingressClass }), [SHARED_ANNOTATION]: String(isShared(gateway)) };
  const ingressClass = {
    metadata: { name: spec.ingressClass, labels, annotations },
    spec: { controller: controllerOfClass(spec.ingressClass) },
  };
  const holds = {
    Deployment: holdsOn(seen.deployment, gateway),
    Service: holdsOn(seen.service, gateway),
    ConfigMap: holdsOn(seen.configMap, gateway),
  };
  const configMap = configMapOf(gateway, seen.configMap, holds.ConfigMap);
  const deployment = deploymentOf(gateway, seen.deployment, holds.Deployment);
  const intact = isAsWanted(seen.deployment?.spec, deployment.spec);
  const service = serviceOf(gateway, seen.service, holds.Service);
  const writes = [
    ensure(gateway, IngressClass, ingressClass, seen.ingressClass, { adopt: true }),
    ensure(gateway, ServiceAccount, { metadata }, seen.account, { adopt: true }),
    ensure(gateway, ClusterRoleBinding, bindingTo(GATEWAY_ROLE), seen.clusterBinding, { adopt: true }),
    ensure(gateway, RoleBinding, bindingTo(LEADER_ROLE, GATEWAY_NAMESPACE), seen.binding, { adopt: true }),
    ensure(gateway, ConfigMap, configMap, seen.configMap, { adopt: true }),
    ensure(gateway, Deployment, deployment, seen.deployment, { adopt: true, exactLabels: true, intact }),
    ensure(gateway, Service, service, seen.service, { adopt: true, exactLabels: true }),
  ].flatMap((child) => child.writes);
  // Once the class is won, each repair has a sequence of its own, so that a fight over one child holds up no other.
  const hasClass = seen.ingressClass && isOwnedBy(seen.ingressClass, gateway);
  return {
    writes: writes.map((write) => (hasClass && write.op === "patch" ? { ...write, sequence: write.kind.kind } : write)),
    replicas: deployment.spec?.replicas ?? 1,
    held: Object.fromEntries(Object.entries(holds).map(([kind, each]) => [kind, each?.fields ?? []])),
  };
}

/** Call this once the rest of a child is decided, since the annotation lists all of its holds. */
function metadataOf(gateway: TenantGateway, labels: Record<string, string>, holds?: Holds): Obj["metadata"] {
  return { name: gateway.metadata.name, namespace: GATEWAY_NAMESPACE, labels, annotations: holds?.annotation };
}

function configMapOf(gateway: TenantGateway, seen: ConfigMap | undefined, holds?: Holds): Wanted<ConfigMap> {
  const { configMapData } = specOf(gateway);
  const off = { [SNIPPET_SWITCH]: "false" };
  // A spec that itself turns snippets off needs no hold for that.
  const stored = configMapData?.[SNIPPET_SWITCH] === "false" ? { ...seen?.data, ...off } : seen?.data;
  const data = withHeldParts(holds, "data", stored, { ...configMapData, ...off });
  return { metadata: metadataOf(gateway, labelsOf(gateway), holds), data };
}

function deploymentOf(gateway: TenantGateway, seen: Deployment | undefined, holds?: Holds): Wanted<Deployment> {
  const { workload } = specOf(gateway);
  const labels = { ...workload?.extraLabels, ...labelsOf(gateway), "gateway.kubegems.io/type": "ingress-nginx" };
  const spec = withHeldParts(holds, "spec", seen?.spec, deploymentSpec(gateway, labels, seen), DEFAULTED);
  return { metadata: metadataOf(gateway, withHeldLabels(holds, seen, labels), holds), spec };
}

function serviceOf(gateway: TenantGateway, seen: Service | undefined, holds?: Holds): Wanted<Service> {
  const labels = { ...specOf(gateway).service?.extraLabels, ...labelsOf(gateway) };
  const spec = withHeldParts(holds, "spec", seen?.spec, serviceSpec(gateway, seen));
  return { metadata: metadataOf(gateway, withHeldLabels(holds, seen, labels), holds), spec };
}

/** Gives the Service's spec, which keeps the addresses and node ports that were allocated to it. */
function serviceSpec(gateway: TenantGateway, seen: Service | undefined): Service["spec"] {
  const stored = seen?.spec?.ports ?? [];
  const ports = Object.entries({ http: 80, https: 443 }).map(([name, port]) => ({
    name,
    protocol: "TCP",
    port,
    targetPort: port,
    nodePort: (stored.find((each) => each.port === port) ?? stored.find((each) => each.name === name))?.nodePort,
  }));
  return { ...seen?.spec, type: specOf(gateway).type, selector: { app: gateway.metadata.name }, ports };
}
