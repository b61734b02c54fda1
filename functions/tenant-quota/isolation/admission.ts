import type { RootAdmission } from "lull";
import { specToStore } from "../api.ts";
import { Environment } from "../environment/api.ts";
import { environmentsOf, getTenant } from "../reads.ts";
import { missing } from "../status.ts";
import { checkDelete } from "../tenant/admission.ts";
import { Tenant } from "../tenant/api.ts";
import type { TenantNetworkPolicy } from "./api.ts";
import { unresolvedIn } from "./slips.ts";

export const admission: RootAdmission<TenantNetworkPolicy> = {
  rbac: [
    { kind: Tenant, verbs: ["get"] },
    { kind: Environment, verbs: ["list"] },
  ],
  defaults(root, isUpdate) {
    const { metadata, spec } = root;
    const defaulted = { tenantIsolated: false, ...spec, tenant: spec?.tenant || metadata.name };
    return specToStore(root, defaulted, ["tenantIsolated"], isUpdate);
  },
  checkDelete,
  async warnings(root, { read }) {
    const { metadata, spec } = root;
    const listsNames = spec?.projectNetworkPolicies?.length || spec?.environmentNetworkPolicies?.length;
    const [tenant, environments] = await Promise.all([
      getTenant(read, metadata.name),
      listsNames ? environmentsOf(read, metadata.name) : [],
    ]);
    return [...missing("metadata.name", Tenant, metadata.name, tenant), ...unresolvedIn(root, environments)];
  },
};
