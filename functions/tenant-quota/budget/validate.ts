import { validateResources } from "../resources.ts";
import type { TenantResourceQuota } from "./api.ts";

export function validateBudget({ spec }: TenantResourceQuota): string[] {
  return validateResources(spec?.hard, "spec.hard");
}
