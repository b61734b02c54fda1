import { validateLabels } from "../../../shared/index.ts";
import { TENANT_LABEL } from "../labels.ts";
import type { Tenant } from "./api.ts";

export function validateTenant({ metadata }: Tenant): string[] {
  return validateLabels({ [TENANT_LABEL]: metadata.name }, "metadata.name");
}
