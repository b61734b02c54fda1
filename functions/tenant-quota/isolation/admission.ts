import { defineRule, sameJson } from "../../../shared/index.ts";
import { deletionFaults } from "../tenant/admission.ts";
import { Tenant } from "../tenant/api.ts";
import { Isolation, isolationFaults } from "./api.ts";

function specOf({ metadata, spec }: Isolation): Isolation["spec"] {
  return { tenantIsolated: false, ...spec, tenant: spec?.tenant || metadata.name };
}

export const isolationRule = defineRule({
  kind: Isolation,
  on: ["CREATE", "UPDATE", "DELETE"],
  rights: [{ kind: Tenant, verbs: ["get"] }],
  mutate: async (isolation) => ({ ...isolation, spec: specOf(isolation) }),
  async validate({ object, old }, read) {
    if (!object) return { faults: old ? await deletionFaults(old, read) : [] };
    return { faults: old && sameJson(specOf(object), specOf(old)) ? [] : isolationFaults(object) };
  },
});
