import { defineRule, sameJson } from "../../../shared/index.ts";
import { specToStore } from "../defaults.ts";
import { deletionFaults } from "../tenant/admission.ts";
import { Tenant } from "../tenant/api.ts";
import { isolationFaults, TenantNetworkPolicy } from "./api.ts";

type Spec = NonNullable<TenantNetworkPolicy["spec"]>;

function specOf({ metadata, spec }: TenantNetworkPolicy): Spec {
  return { tenantIsolated: false, ...spec, tenant: spec?.tenant || metadata.name };
}

export const isolationRule = defineRule({
  kind: TenantNetworkPolicy,
  on: ["CREATE", "UPDATE", "DELETE"],
  rights: [{ kind: Tenant, verbs: ["get"] }],
  mutate: async (isolation) => ({
    ...isolation,
    spec: specToStore<Spec>({ ...isolation, spec: isolation.spec ?? {} }, specOf(isolation), ["tenantIsolated"]),
  }),
  async validate({ object, old }, read) {
    if (!object) return { faults: old ? await deletionFaults(old, read) : [] };
    return { faults: old && sameJson(specOf(object), specOf(old)) ? [] : isolationFaults(object) };
  },
});
