import { util } from "lull";
import { isTerminating, matches, nameOf, type Obj } from "lull/kinds";
import { GROUP_LABEL_VALUE } from "../labels.ts";
import type { NodeGroup } from "./api.ts";
import { autoUnitTest } from "./auto.ts";
import { mayHoldTest } from "./takeover.ts";

/** Gives the test for whether a unit is a group's member. A terminating group has no members. */
export function memberTest(group: NodeGroup): (unit: Obj) => boolean {
  if (isTerminating(group)) return () => false;
  const [isMember, isHeld] = [ruleOf(group, withoutGroupLabels), heldTest(group)];
  return (unit) => isMember(unit) !== isHeld(unit);
}

/** Gives the test for whether a unit stays in or out of a group as SuperEdge left it, against lull's rule. */
export function heldTest(group: NodeGroup): (unit: Obj) => boolean {
  if (isTerminating(group)) return () => false;
  const mayHold = mayHoldTest(group);
  const [isMember, wasMember] = [ruleOf(group, withoutGroupLabels), ruleOf(group, ({ metadata }) => metadata.labels)];
  return (unit) => {
    const isLabelled = hasGroupLabel(unit, nameOf(group));
    return mayHold(unit) && wasMember(unit) === isLabelled && isMember(unit) !== isLabelled;
  };
}

/** Gives the test for a member. `labelsOf` gives the labels that the selector sees. */
function ruleOf(group: NodeGroup, labelsOf: (unit: Obj) => Obj["metadata"]["labels"]): (unit: Obj) => boolean {
  const { nodeUnits, selector } = group.spec ?? {};
  const named = new Set(nodeUnits);
  const isAuto = autoUnitTest(group);
  return (unit) =>
    named.has(nameOf(unit)) || isAuto(unit) || (selector !== undefined && matches(selector, labelsOf(unit)));
}

export function hasGroupLabel(unit: Obj, group: string): boolean {
  return util.getOwn(unit.metadata.labels, group) === GROUP_LABEL_VALUE;
}

/** Hides the labels that groups set. If selectors saw them, groups could undo each other for ever. */
function withoutGroupLabels({ metadata }: Obj): Record<string, string> {
  return Object.fromEntries(Object.entries(metadata.labels ?? {}).filter(([, value]) => value !== GROUP_LABEL_VALUE));
}
