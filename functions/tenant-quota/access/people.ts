import { util } from "lull";
import { ClusterRole, groupOf, type RoleBinding } from "lull/kinds";
import type { Tenant } from "../tenant/api.ts";

/** Starts the name of each role and binding that lull makes for a Tenant's people. */
export const ACCESS_PREFIX = "lull-tenant:";
/** Labels each of them with its tenant. */
export const ACCESS_LABEL = "lull.dev/access-to";
/** A verb that no request uses. The self-service policy asks for it, to learn whose admin the caller is. */
export const SELF_SERVE = "self-serve";

const GROUP_PREFIX = "group:";

/** Each list of people in a Tenant's spec, with the ClusterRole that they get in its namespaces. */
export const GROUPS = [
  { field: "admin", role: "admin" },
  { field: "members", role: "edit" },
] as const;
export type People = (typeof GROUPS)[number]["field"];

/** Gives the content of a binding of a ClusterRole to one list of people. */
export function bindingFor({ spec }: Tenant, field: People, role: string): Pick<RoleBinding, "roleRef" | "subjects"> {
  const apiGroup = groupOf(ClusterRole);
  const subjects = util
    .sortedUnique(spec?.[field] ?? [])
    .map((name) =>
      name.startsWith(GROUP_PREFIX)
        ? { apiGroup, kind: "Group", name: name.slice(GROUP_PREFIX.length) }
        : { apiGroup, kind: "User", name },
    )
    // The API server would refuse the whole binding, and so leave the former people their access.
    .filter(({ name }) => name !== "");
  return { roleRef: { apiGroup, kind: ClusterRole.kind, name: role }, subjects };
}
