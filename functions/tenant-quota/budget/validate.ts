import { unknownKeysIn } from "../quota-keys.ts";
import { validateResources } from "../resources.ts";
import type { TenantResourceQuota } from "./api.ts";

export function validateBudget({ spec }: TenantResourceQuota): string[] {
  return validateResources(spec?.hard, "spec.hard");
}

/** These errors do not make a budget invalid, which would stop every increase. The ledger leaves such keys out. */
export function unknownKeysOf({ spec }: TenantResourceQuota): string[] {
  return unknownKeysIn(spec?.hard, "spec.hard");
}
