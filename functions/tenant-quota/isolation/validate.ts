import { util } from "lull";
import type { TenantNetworkPolicy } from "./api.ts";

export function validateIsolation({ metadata: { name }, spec }: TenantNetworkPolicy): string[] {
  return spec?.tenant && spec.tenant !== name
    ? [`spec.tenant: ${util.quote(spec.tenant)} is not its name, ${name}`]
    : [];
}
