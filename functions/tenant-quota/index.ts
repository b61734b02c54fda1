import { defineFunction } from "lull";
import { LimitRange, Namespace, Node, ResourceQuota, withLabelKeys } from "lull/kinds";
import { PROTECTED_NAMESPACES } from "lull/schema";
import { tenantAccess } from "./access/feature.ts";
import { ACCESS_LABEL } from "./access/people.ts";
import { budgetRoot } from "./budget/index.ts";
import { Environment } from "./environment/api.ts";
import { environmentRoot } from "./environment/index.ts";
import { pullSecrets } from "./environment/pull-secrets.ts";
import { GATEWAY_IMAGES } from "./gateway/image.ts";
import { gatewayRoot } from "./gateway/index.ts";
import { gateways } from "./gateway/install.ts";
import { POD_CIDRS } from "./isolation/api.ts";
import { isolationRoot } from "./isolation/index.ts";
import { FUNCTION_NAME } from "./labels.ts";
import { policies } from "./policies/index.ts";
import { TENANT_GRACE } from "./tenant/defaults.ts";
import { tenantRoot } from "./tenant/index.ts";
import { kubeGems } from "./upstream.ts";

export const tenantQuota = defineFunction({
  name: FUNCTION_NAME,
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
  settings: [PROTECTED_NAMESPACES, POD_CIDRS, GATEWAY_IMAGES, TENANT_GRACE],
  features: [gateways, pullSecrets, tenantAccess],
  policies,
  guardedBindings: withLabelKeys(ACCESS_LABEL),
  replaces: kubeGems,
});
