import {
  defineSetting,
  int32,
  isCidr,
  listOf,
  type ObjectOf,
  optionalFields,
  type Static,
  statusSchema,
  Type,
  textThat,
} from "../../../shared/index.ts";
import { dateTime, defineKubeGemsApi } from "../api.ts";

export const POLICY_NAME = "default";

/** A range of every address is refused, since a NetworkPolicy cannot except it. */
const podCidr = textThat((text) => isCidr(text) && !text.endsWith("/0"), "a CIDR such as 10.244.0.0/16");
/** Lists the pod CIDRs of a network plugin that does not record them on the Nodes. */
export const POD_CIDRS = defineSetting("LULL_POD_CIDRS", "", listOf(podCidr));

export const MAX_WIDENINGS = 50;

const text = Type.String();
const widening = Type.Object({ namespace: text, name: text, admits: text });
export type Widening = Static<typeof widening>;

const schema = Type.Object({
  spec: Type.Optional(
    optionalFields({
      tenant: text,
      tenantIsolated: Type.Boolean(),
      projectNetworkPolicies: Type.Array(optionalFields({ name: text })),
      environmentNetworkPolicies: Type.Array(optionalFields({ project: text, name: text })),
    }),
  ),
  status: Type.Optional(
    statusSchema({
      isolatedNamespaces: int32(),
      wideningPolicies: int32({ description: "How many other NetworkPolicies admit Pods from beyond the boundary." }),
      widenedBy: Type.Array(widening, { description: `The first ${MAX_WIDENINGS} of those, by namespace and name.` }),
      lastUpdateTime: dateTime,
    }),
  ),
});

/** A TenantNetworkPolicy says which of a tenant's namespaces are isolated on the network. */
export type TenantNetworkPolicy = ObjectOf<typeof schema>;
export const TenantNetworkPolicy = defineKubeGemsApi("TenantNetworkPolicy", "tenantnetworkpolicies", {
  schema,
  shortNames: ["tnetpol"],
  columns: [
    { name: "Isolated", type: "integer", jsonPath: ".status.isolatedNamespaces" },
    { name: "Widened-By", type: "integer", jsonPath: ".status.wideningPolicies" },
  ],
});

export function isolatesAnything({ spec }: TenantNetworkPolicy): boolean {
  return Boolean(
    spec?.tenantIsolated || spec?.projectNetworkPolicies?.length || spec?.environmentNetworkPolicies?.length,
  );
}
