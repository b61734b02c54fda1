import {
  CustomResourceDefinition,
  crdNameOf,
  defineFunction,
  LimitRange,
  Namespace,
  Node,
  PROTECTED_NAMESPACES,
  ResourceQuota,
  ServiceAccount,
} from "../../shared/index.ts";
import { budgetRoot } from "./budget/index.ts";
import { Environment } from "./environment/api.ts";
import { environmentRoot } from "./environment/index.ts";
import { GATEWAY_IMAGES, TenantGateway } from "./gateway/api.ts";
import { gatewayRoot } from "./gateway/index.ts";
import { GATEWAY_MANIFESTS, GATEWAY_RBAC } from "./gateway/install.ts";
import { POD_CIDRS } from "./isolation/api.ts";
import { isolationRoot } from "./isolation/index.ts";
import { tenantRoot } from "./tenant/index.ts";

export const tenantQuota = defineFunction({
  name: "tenant-quota",
  roots: [tenantRoot, budgetRoot, environmentRoot, isolationRoot, gatewayRoot],
  rbac: [
    // A Tenant's finalizer deletes its Environments and gateways.
    ...[Environment, TenantGateway].map((kind) => ({ kind, verbs: ["delete"] })),
    { kind: CustomResourceDefinition, verbs: ["get"], names: [crdNameOf(TenantGateway)] },
    // These are an Environment's children, which are not found by their owner.
    ...[ResourceQuota, LimitRange].map((kind) => ({ kind, verbs: ["get", "list", "create", "patch", "delete"] })),
    { kind: Environment, subresource: "finalizers", verbs: ["update"] },
    { kind: Namespace, verbs: ["get", "list", "create", "patch", "delete"] },
    { kind: ServiceAccount, verbs: ["get", "patch"] },
    { kind: Node, verbs: ["list"] },
    ...GATEWAY_RBAC,
  ],
  settings: [PROTECTED_NAMESPACES, POD_CIDRS, GATEWAY_IMAGES],
  manifests: GATEWAY_MANIFESTS,
  replaces: {
    name: "KubeGems",
    programs: /^(kubegems|(kube)?gems(-local)?-controller(-manager)?)$/,
    stop: "scale its controller and its nginx operator to 0, and delete its webhook configurations",
  },
});
