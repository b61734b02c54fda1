import { conditionOf, getOwn, isPaused, isTerminating, isTrue, nameOf, type Obj } from "../../../shared/index.ts";
import { GROUP_MARK } from "../names.ts";
import type { NodeChanges } from "../node/changes.ts";
import type { NodeUnit } from "../unit/api.ts";
import type { NodeGroup } from "./api.ts";
import { autoKeysOf, autoUnitFor, selectsAs } from "./auto.ts";
import { faultsOf } from "./faults.ts";
import { memberTest } from "./membership.ts";

function isIdle(group: NodeGroup): boolean {
  return isPaused(group) || (faultsOf(group).length > 0 && !isTerminating(group));
}

/** Whether one of these Nodes calls for an auto unit that the group lacks. */
export function isAffectedByNodes(
  group: NodeGroup,
  { nodes }: NodeChanges,
  units: ReadonlyMap<string, NodeUnit>,
): boolean {
  const reason = conditionOf(group, "Ready")?.reason;
  if (isIdle(group) || isTerminating(group) || reason === "TooManyUnits") return false;
  const keys = autoKeysOf(group);
  const isMember = memberTest(group);
  return nodes.some((node) => {
    const wanted = autoUnitFor(node, keys);
    if (!wanted) return false;
    const unit = units.get(wanted.name);
    return !unit || (selectsAs(unit, wanted) ? !isMember(unit) : reason !== "Conflict");
  });
}

/** Whether the group's status or labels disagree with these units, or one of them may have been in its way. */
export function isAffectedByUnits(group: NodeGroup, units: Obj[], gone: string[]): boolean {
  if (isIdle(group)) return false;
  const listed = new Set(group.status?.nodeUnits);
  const isMember = memberTest(group);
  const disagrees = (unit: Obj): boolean => {
    const labelled = getOwn(unit.metadata.labels, nameOf(group)) === GROUP_MARK;
    return isMember(unit) !== listed.has(nameOf(unit)) || isMember(unit) !== labelled;
  };
  return !isTrue(group, "Ready") || gone.some((name) => listed.has(name)) || units.some(disagrees);
}
