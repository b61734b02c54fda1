import { Deployment, defineRoot, Service } from "../../../shared/index.ts";
import { GATEWAY_NAMESPACE, UPSTREAM_FINALIZERS } from "../labels.ts";
import { TenantGateway } from "./api.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";

export const gatewayRoot = defineRoot({
  kind: TenantGateway,
  // Never its ConfigMaps: nginx renews a lock among them every few seconds. The sweep heals the other children.
  interest: () => [Deployment, Service].map((kind) => ({ kind, namespace: GATEWAY_NAMESPACE })),
  observe,
  plan,
  inheritedFinalizers: UPSTREAM_FINALIZERS,
});
