import { isIP } from "node:net";
import {
  ageColumn,
  clusterKind,
  defineApi,
  defineSetting,
  int32,
  listOf,
  type ObjectOf,
  optionalFields,
  quote,
  readyColumn,
  reasonColumn,
  statusSchema,
  Type,
  textThat,
} from "../../../shared/index.ts";
import { API_VERSION } from "../labels.ts";
import { dateTime } from "../status.ts";

export const POLICY_NAME = "default";

function isCidr(text: string): boolean {
  const [, address = "", bits] = /^(.+)\/([1-9]\d*)$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

/** For a network plugin that does not record its ranges on the Nodes. */
export const POD_CIDRS = defineSetting("LULL_POD_CIDRS", "", listOf(textThat(isCidr, "a CIDR such as 10.244.0.0/16")));

const text = Type.String();
const schema = Type.Object({
  spec: Type.Optional(
    optionalFields({
      tenant: text,
      tenantIsolated: Type.Boolean(),
      projectNetworkPolicies: Type.Array(optionalFields({ name: text })),
      environmentNetworkPolicies: Type.Array(optionalFields({ project: text, name: text })),
    }),
  ),
  status: Type.Optional(statusSchema({ isolatedNamespaces: int32(), lastUpdateTime: dateTime })),
});

/** Which of a tenant's namespaces are isolated on the network. */
export type TenantNetworkPolicy = ObjectOf<typeof schema>;
export const TenantNetworkPolicy = defineApi(clusterKind(API_VERSION, "TenantNetworkPolicy", "tenantnetworkpolicies"), {
  schema,
  shortNames: ["tnetpol"],
  columns: [
    { name: "Isolated", type: "integer", jsonPath: ".status.isolatedNamespaces" },
    readyColumn,
    reasonColumn,
    ageColumn,
  ],
});

export function isolatesAnything({ spec }: TenantNetworkPolicy): boolean {
  return Boolean(
    spec?.tenantIsolated || spec?.projectNetworkPolicies?.length || spec?.environmentNetworkPolicies?.length,
  );
}

export function isolationFaults({ metadata: { name }, spec }: TenantNetworkPolicy): string[] {
  return spec?.tenant && spec.tenant !== name ? [`spec.tenant: ${quote(spec.tenant)} is not its name, ${name}`] : [];
}
