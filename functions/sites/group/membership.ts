import { getOwn, isTerminating, matches, nameOf, type Obj } from "../../../shared/index.ts";
import { GROUP_MARK } from "../names.ts";
import type { NodeGroup } from "./api.ts";
import { KEYS_HASH_LABEL, keysHashOf } from "./auto.ts";

/** The test for a group's members. One that is being deleted has none. */
export function memberTest(group: NodeGroup): (unit: Obj) => boolean {
  if (isTerminating(group)) return () => false;
  const { nodeUnits, selector } = group.spec ?? {};
  const named = new Set(nodeUnits);
  const hash = keysHashOf(group);
  return (unit) =>
    named.has(nameOf(unit)) ||
    (hash !== undefined && getOwn(unit.metadata.labels, KEYS_HASH_LABEL) === hash) ||
    (selector !== undefined && matches(selector, withoutGroupLabels(unit)));
}

/** Or groups could undo each other for ever. */
function withoutGroupLabels({ metadata }: Obj): Record<string, string> {
  return Object.fromEntries(Object.entries(metadata.labels ?? {}).filter(([, value]) => value !== GROUP_MARK));
}
