import type { RootAdmission } from "../../../shared/index.ts";
import { specToStore } from "../api.ts";
import { checkDelete } from "../tenant/admission.ts";
import { Tenant } from "../tenant/api.ts";
import type { TenantNetworkPolicy } from "./api.ts";

export const admission: RootAdmission<TenantNetworkPolicy> = {
  rbac: [{ kind: Tenant, verbs: ["get"] }],
  defaults({ metadata, spec }, isUpdate) {
    const defaulted = { tenantIsolated: false, ...spec, tenant: spec?.tenant || metadata.name };
    return specToStore(spec, defaulted, ["tenantIsolated"], isUpdate);
  },
  checkDelete,
};
