import { defineFunction, PROTECTED_NAMESPACES } from "../../shared/index.ts";
import { budgetRule } from "./budget/admission.ts";
import { budgetRoot } from "./budget/index.ts";
import { environmentRule, namespaceRule } from "./environment/admission.ts";
import { environmentRoot } from "./environment/index.ts";
import { gatewayRule } from "./gateway/admission.ts";
import { GATEWAY_IMAGES } from "./gateway/api.ts";
import { gatewayRoot } from "./gateway/index.ts";
import { ingressRule } from "./gateway/ingress.ts";
import { GATEWAY_MANIFESTS } from "./gateway/install.ts";
import { isolationRule } from "./isolation/admission.ts";
import { POD_CIDRS } from "./isolation/api.ts";
import { isolationRoot } from "./isolation/index.ts";
import { MEMBERS } from "./members.ts";
import { RIGHTS } from "./rights.ts";
import { tenantRoot } from "./tenant/index.ts";

export const tenantQuota = defineFunction({
  name: "tenant-quota",
  roots: [tenantRoot, budgetRoot, environmentRoot, isolationRoot, gatewayRoot],
  members: MEMBERS,
  rights: RIGHTS,
  settings: [PROTECTED_NAMESPACES, POD_CIDRS, GATEWAY_IMAGES],
  admission: [budgetRule, environmentRule, namespaceRule, isolationRule, gatewayRule, ingressRule],
  manifests: GATEWAY_MANIFESTS,
  canary: { kind: tenantRoot.kind, spec: { admin: [] } },
  replaces: {
    name: "KubeGems",
    programs: /^(kubegems|(kube)?gems(-local)?-controller(-manager)?)$/,
    stop: "scale its controller and its nginx operator to 0, and delete its webhook configurations",
  },
});
