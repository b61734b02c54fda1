import { ensure, inSequence, type Reader, util, type Wanted, type Write } from "lull";
import { getEach, type Kind, type Obj, RoleBinding } from "lull/kinds";
import type { Environment } from "../environment/api.ts";
import type { Tenant } from "../tenant/api.ts";
import { ACCESS_LABEL, ACCESS_PREFIX, bindingFor, GROUPS } from "./people.ts";

/** Reads the RoleBindings that have lull's names in these namespaces. */
export function bindingsIn(read: Reader, namespaces: string[]): Promise<RoleBinding[]> {
  const places = namespaces.flatMap((namespace) =>
    GROUPS.map(({ field }) => ({ namespace, name: ACCESS_PREFIX + field })),
  );
  return getEach(places, (at) => read.get(RoleBinding, at));
}

/** Binds a Tenant's people in one of its namespaces. */
export function ensureBindings(root: Environment, tenant: Tenant, namespace: string, seen: RoleBinding[]): Write[] {
  return GROUPS.flatMap(({ field, role }) => {
    const metadata = { namespace, name: ACCESS_PREFIX + field, labels: { [ACCESS_LABEL]: root.spec.tenant } };
    const stored = seen.find((each) => each.metadata.namespace === namespace && each.metadata.name === metadata.name);
    return ensureBinding(root, RoleBinding, { metadata, ...bindingFor(tenant, field, role) }, stored);
  });
}

/** A binding's name is proof enough. Otherwise someone who removed its owner could stay on it. */
export function ensureBinding(
  owner: Obj,
  kind: Kind<RoleBinding>,
  wanted: Wanted<RoleBinding>,
  seen: RoleBinding | undefined,
): Write[] {
  const intact = util.sameJson([seen?.roleRef, seen?.subjects ?? []], [wanted.roleRef, wanted.subjects]);
  const { writes } = ensure(owner, kind, wanted, seen, { adopt: true, intact });
  return inSequence(`${wanted.metadata?.namespace}/${wanted.metadata?.name}`, writes);
}
