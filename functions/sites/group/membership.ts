import { getOwn, isTerminating, matches, nameOf, type Obj } from "../../../shared/index.ts";
import { GROUP_LABEL_VALUE } from "../labels.ts";
import type { NodeGroup } from "./api.ts";
import { autoUnitTest } from "./auto.ts";

/** Gives the test for whether a unit is a group's member. A terminating group has no members. */
export function memberTest(group: NodeGroup): (unit: Obj) => boolean {
  if (isTerminating(group)) return () => false;
  const { nodeUnits, selector } = group.spec ?? {};
  const named = new Set(nodeUnits);
  const isAuto = autoUnitTest(group);
  return (unit) =>
    named.has(nameOf(unit)) || isAuto(unit) || (selector !== undefined && matches(selector, withoutGroupLabels(unit)));
}

export function hasGroupLabel(unit: Obj, group: string): boolean {
  return getOwn(unit.metadata.labels, group) === GROUP_LABEL_VALUE;
}

/** Hides the labels that groups set. If selectors saw them, groups could undo each other for ever. */
function withoutGroupLabels({ metadata }: Obj): Record<string, string> {
  return Object.fromEntries(Object.entries(metadata.labels ?? {}).filter(([, value]) => value !== GROUP_LABEL_VALUE));
}
