import { type Reader, util } from "lull";
import { getAll, type Kind, metadataOf, nameOf, type Obj } from "lull/kinds";
import { isDnsSubdomain } from "lull/schema";

export const RESOLVED_REFS = "ResolvedRefs";

/** Reads which of these names belong to an object of a cluster-scoped kind. */
export async function existingAmong(read: Reader, kind: Kind<Obj>, names: string[] = []): Promise<Set<string>> {
  return new Set(await getAll(read, metadataOf(kind), { names: names.filter(isDnsSubdomain) }, nameOf));
}

/** Gives a text for each name in a field that matches nothing. `ResolvedRefs` and admission's warnings share them. */
export function unresolvedIn(
  field: string,
  { kind }: Kind<unknown>,
  names: string[] | undefined,
  existing: ReadonlySet<string> = new Set(),
): string[] {
  return util
    .sortedUnique(names ?? [])
    .filter((name) => !existing.has(name))
    .map((name) => `${field}: ${kind} ${name} does not exist`);
}
