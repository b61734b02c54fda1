import { type Context, util } from "lull";
import { getEach, isTerminating, metadataOf, Namespace } from "lull/kinds";
import { isProtectedNamespace, PROTECTED_NAMESPACES } from "lull/schema";
import { ReleaseError } from "../failure.ts";
import { otherNamespacesOf, type Ref, type Render } from "./render.ts";

/**
 * Looks at the namespaces that these objects have beside the tenancy's. The objects can be read only in the `active`
 * ones. A namespace may have become protected since the render. Nothing in it is then pruned, and a `wanted` render stops.
 */
export async function checkOtherNamespaces(
  refs: Ref[],
  wanted: Render | undefined,
  { read, settings }: Context,
): Promise<{ active: string[]; absent: string[] }> {
  const isProtected = (name: string): boolean => isProtectedNamespace(name, settings.get(PROTECTED_NAMESPACES));
  const closed = otherNamespacesOf(wanted ? [...wanted.objects, ...wanted.hooks] : []).find(isProtected);
  if (closed) throw new ReleaseError("Invalid", `the release has objects in ${util.quote(closed)}, which is protected`);

  const names = otherNamespacesOf(refs).filter((name) => !isProtected(name));
  const found = await getEach(names, (name) => read.get(metadataOf(Namespace), { name }));
  return {
    active: found.filter((each) => !isTerminating(each)).map(({ metadata }) => metadata.name),
    absent: names.filter((name) => !found.some(({ metadata }) => metadata.name === name)),
  };
}
