import {
  defineFunction,
  LimitRange,
  Namespace,
  Node,
  PROTECTED_NAMESPACES,
  ResourceQuota,
} from "../../shared/index.ts";
import { budgetRoot } from "./budget/index.ts";
import { Environment } from "./environment/api.ts";
import { environmentRoot } from "./environment/index.ts";
import { pullSecrets } from "./environment/pull-secrets.ts";
import { GATEWAY_IMAGES } from "./gateway/image.ts";
import { gatewayRoot } from "./gateway/index.ts";
import { gateways } from "./gateway/install.ts";
import { gatewayPolicies } from "./gateway/policies.ts";
import { POD_CIDRS } from "./isolation/api.ts";
import { isolationRoot } from "./isolation/index.ts";
import { tenantRoot } from "./tenant/index.ts";

export const tenantQuota = defineFunction({
  name: "tenant-quota",
  roots: [tenantRoot, budgetRoot, environmentRoot, isolationRoot, gatewayRoot],
  rbac: [
    // A Tenant's finalizer deletes its Environments.
    { kind: Environment, verbs: ["delete"] },
    // These are an Environment's children, which are not found by their owner.
    ...[ResourceQuota, LimitRange].map((kind) => ({ kind, verbs: ["get", "list", "create", "patch", "delete"] })),
    { kind: Environment, subresource: "finalizers", verbs: ["update"] },
    { kind: Namespace, verbs: ["get", "list", "create", "patch", "delete"] },
    { kind: Node, verbs: ["list"] },
  ],
  settings: [PROTECTED_NAMESPACES, POD_CIDRS, GATEWAY_IMAGES],
  features: [gateways, pullSecrets],
  policies: (settings) => gatewayPolicies(settings),
  replaces: {
    name: "KubeGems",
    programs: /^(kubegems|(kube)?gems(-local)?-controller(-manager)?)$/,
    stop: "scale its controller and its nginx operator to 0, and delete its webhook configurations",
  },
});
