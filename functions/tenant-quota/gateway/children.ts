import {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  Deployment,
  groupOf,
  IngressClass,
  RoleBinding,
  Service,
  ServiceAccount,
} from "../../../shared/index.ts";
import type { Child } from "../children.ts";
import { madeAs } from "../copies.ts";
import { APPLICATION_LABEL, GATEWAY_NAMESPACE, TENANT_LABEL } from "../labels.ts";
import { specOf, type TenantGateway } from "./api.ts";
import { controllerOfClass, deploymentSpec, isAsWanted } from "./deployment.ts";
import { bindingNameOf, GATEWAY_ROLE, LEADER_ROLE } from "./install.ts";
import type { Seen } from "./observe.ts";

export const SNIPPET_SWITCH = "allow-snippet-annotations";

/** In the order to write them. The class is first, so that the loser of a race for it makes nothing else. */
export function childrenOf(gateway: TenantGateway, seen: Seen): Child[] {
  const { name } = gateway.metadata;
  const spec = specOf(gateway);
  const labels = { [TENANT_LABEL]: spec.tenant, [APPLICATION_LABEL]: name };
  const metadata = { name, namespace: GATEWAY_NAMESPACE, labels };
  const bindingTo = (role: string): Child["content"] => ({
    roleRef: { apiGroup: groupOf(ClusterRole), kind: ClusterRole.kind, name: role },
    subjects: [{ kind: ServiceAccount.kind, name, namespace: GATEWAY_NAMESPACE }],
  });
  const workloadLabels = { ...spec.workload?.extraLabels, ...labels, "gateway.kubegems.io/type": "ingress-nginx" };
  const workload = deploymentSpec(gateway, workloadLabels, seen.deployment);
  return [
    {
      kind: IngressClass,
      metadata: { name: spec.ingressClass, labels, annotations: madeAs({ name: spec.ingressClass }) },
      content: { spec: { controller: controllerOfClass(spec.ingressClass) } },
      seen: seen.ingressClass,
    },
    { kind: ServiceAccount, metadata, content: {}, seen: seen.account },
    {
      kind: ClusterRoleBinding,
      metadata: { name: bindingNameOf(name), labels },
      content: bindingTo(GATEWAY_ROLE),
      seen: seen.clusterBinding,
    },
    {
      kind: RoleBinding,
      metadata: { ...metadata, name: bindingNameOf(name) },
      content: bindingTo(LEADER_ROLE),
      seen: seen.binding,
    },
    {
      kind: ConfigMap,
      metadata,
      content: { data: { ...spec.configMapData, [SNIPPET_SWITCH]: "false" } },
      seen: seen.configMap,
    },
    {
      kind: Deployment,
      metadata: { ...metadata, labels: workloadLabels },
      content: { spec: workload },
      seen: seen.deployment,
      intact: isAsWanted(seen.deployment?.spec, workload),
      exactLabels: true,
    },
    {
      kind: Service,
      metadata: { ...metadata, labels: { ...spec.service?.extraLabels, ...labels } },
      content: { spec: serviceSpec(gateway, seen.service) },
      seen: seen.service,
      exactLabels: true,
    },
  ];
}

/** Keeps what was allocated to the Service: its addresses and its node ports. */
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
