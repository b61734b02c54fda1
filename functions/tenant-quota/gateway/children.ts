import {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  Deployment,
  ensure,
  groupOf,
  IngressClass,
  isOwnedBy,
  RoleBinding,
  Service,
  ServiceAccount,
  type Write,
} from "../../../shared/index.ts";
import { madeAs } from "../copies.ts";
import { GATEWAY_NAMESPACE } from "../labels.ts";
import { isShared, labelsOf, SHARED_ANNOTATION, specOf, type TenantGateway } from "./api.ts";
import { controllerOfClass, deploymentSpec, isAsWanted } from "./deployment.ts";
import { bindingNameOf, GATEWAY_ROLE, LEADER_ROLE } from "./install.ts";
import type { Seen } from "./observe.ts";

export const SNIPPET_SWITCH = "allow-snippet-annotations";

/** Creates, repairs or adopts each child. The class is first, so that the loser of a race for it makes nothing else. */
export function ensureChildren(gateway: TenantGateway, seen: Seen): Write[] {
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
  const configMap = { metadata, data: { ...spec.configMapData, [SNIPPET_SWITCH]: "false" } };
  const workloadLabels = { ...spec.workload?.extraLabels, ...labels, "gateway.kubegems.io/type": "ingress-nginx" };
  const deployment = {
    metadata: { ...metadata, labels: workloadLabels },
    spec: deploymentSpec(gateway, workloadLabels, seen.deployment),
  };
  const intact = isAsWanted(seen.deployment?.spec, deployment.spec);
  const service = {
    metadata: { ...metadata, labels: { ...spec.service?.extraLabels, ...labels } },
    spec: serviceSpec(gateway, seen.service),
  };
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
  return writes.map((write) => (hasClass && write.op === "patch" ? { ...write, sequence: write.kind.kind } : write));
}

/** Gives the Service's spec, which keeps the addresses and node ports that were allocated to it. */
function serviceSpec(gateway: TenantGateway, seen: Service | undefined): Service["spec"] {
  const ports = Object.entries({ http: 80, https: 443 }).map(([name, port]) => ({
    name,
    protocol: "TCP",
    port,
    targetPort: port,
    nodePort: seen?.spec?.ports?.find((each) => each.port === port)?.nodePort,
  }));
  return { ...seen?.spec, type: specOf(gateway).type, selector: { app: gateway.metadata.name }, ports };
}
