import { defineSetting } from "lull";
import {
  int32,
  isCidr,
  listOf,
  type ObjectOf,
  optionalFields,
  type Static,
  statusSchema,
  Type,
  textThat,
} from "lull/schema";
import { defineKubeGemsApi, lastUpdateTime, text } from "../api.ts";
import { heldSchema } from "../holds.ts";

export const POLICY_NAME = "default";

/** A range of every address is refused, since a NetworkPolicy cannot except it. */
const podCidr = textThat((text) => isCidr(text) && !text.endsWith("/0"), "a CIDR such as 10.244.0.0/16");
/** Lists the pod CIDRs of a network plugin that does not record them on the Nodes. */
export const POD_CIDRS = defineSetting("LULL_POD_CIDRS", "", listOf(podCidr));

export const MAX_WIDENINGS = 50;

const widening = Type.Object({
  namespace: text("The NetworkPolicy's namespace."),
  name: text("The NetworkPolicy's name."),
  admits: text("What it admits from beyond the boundary."),
});
export type Widening = Static<typeof widening>;

const schema = Type.Object(
  {
    spec: Type.Optional(
      optionalFields({
        tenant: text("The Tenant's name, which must be this object's name too."),
        tenantIsolated: Type.Boolean({
          description: "Isolates all of the tenant's namespaces from other tenants. Only false lifts that.",
        }),
        projectNetworkPolicies: Type.Array(optionalFields({ name: text("The project's name.") }), {
          description: "The projects whose namespaces are isolated from every other project.",
        }),
        environmentNetworkPolicies: Type.Array(
          optionalFields({
            project: text("The Environment's project. lull only stores it."),
            name: text("The Environment's name."),
          }),
          { description: "The Environments whose namespace is isolated from every other Environment." },
        ),
      }),
    ),
    status: Type.Optional(
      statusSchema({
        isolatedNamespaces: int32({ description: "How many of the tenant's namespaces are isolated." }),
        wideningPolicies: int32({ description: "How many other NetworkPolicies admit Pods from beyond the boundary." }),
        widenedBy: Type.Array(widening, { description: `The first ${MAX_WIDENINGS} of those, by namespace and name.` }),
        held: heldSchema,
        lastUpdateTime,
      }),
    ),
  },
  { description: "A TenantNetworkPolicy says which namespaces of the Tenant of its name are isolated on the network." },
);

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
