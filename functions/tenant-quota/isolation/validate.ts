import { quote } from "../../../shared/index.ts";
import type { TenantNetworkPolicy } from "./api.ts";

export function validateIsolation({ metadata: { name }, spec }: TenantNetworkPolicy): string[] {
  return spec?.tenant && spec.tenant !== name ? [`spec.tenant: ${quote(spec.tenant)} is not its name, ${name}`] : [];
}
