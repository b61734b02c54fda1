import { type PlannedCondition, takeoverHeld, util } from "lull";
import { acceptsTakeover, nameOf, type Obj } from "lull/kinds";
import { isUnmarked } from "../marks.ts";
import { FINALIZER, NodeGroup } from "./api.ts";

/* SuperEdge lets a group select by other groups' labels. lull does not, but keeps the members that this gave. */

/** Gives the test for whether a unit may be held: any unit at the takeover, and later those that were held then. */
export function mayHoldTest(group: NodeGroup): (unit: Obj) => boolean {
  if (acceptsTakeover(group)) return () => false;
  // lull marks a group of its own in the write that adds the finalizer.
  if (isUnmarked(group) && group.metadata.finalizers?.includes(FINALIZER)) return () => true;
  const held = new Set(group.status?.heldUnits);
  return (unit) => held.has(nameOf(unit));
}

export function heldCondition(units: string[]): PlannedCondition {
  return takeoverHeld(
    NodeGroup.kind,
    `The membership of ${util.summarize(units, ", ")} stays as SuperEdge left it, since it follows from a group's label, which lull's selectors do not see`,
    "choose the members by name or by other labels",
  );
}
