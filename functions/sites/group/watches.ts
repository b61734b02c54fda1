import type { Watch } from "lull";
import { isPaused, isTerminating, isTrue, keyOf, nameOf, type Obj } from "lull/kinds";
import { type NodeChanges, type UnitChanges, watchNodes, watchUnits } from "../changes.ts";
import { readyReason } from "../read.ts";
import { NodeGroup } from "./api.ts";
import { autoKeysOf, autoUnitFor, existsRenamed, selectsAs } from "./auto.ts";
import { hasGroupLabel, memberTest } from "./membership.ts";
import { validate } from "./validate.ts";

export const watches: Watch<NodeGroup>[] = [
  watchNodes(
    (changes, { read }) =>
      read.list(NodeGroup, {}, (group) => (isAffectedByNodes(group, changes) ? keyOf(group) : undefined)),
    (root) => autoKeysOf(root).length > 0,
  ),
  watchUnits((changes) => changes.groups.filter((group) => isAffectedByUnits(group, changes)).map(keyOf)),
];

function isIdle(group: NodeGroup): boolean {
  return isPaused(group) || (validate(group).length > 0 && !isTerminating(group));
}

/** Whether one of these Nodes needs an auto unit that the group lacks. */
export function isAffectedByNodes(group: NodeGroup, { nodes, units }: NodeChanges): boolean {
  const reason = readyReason(group);
  if (isIdle(group) || isTerminating(group) || reason === "TooManyUnits") return false;
  const keys = autoKeysOf(group);
  const isMember = memberTest(group);
  return nodes.some((node) => {
    const wanted = autoUnitFor(node, keys);
    if (!wanted || existsRenamed(group, wanted, units)) return false;
    const unit = units.get(wanted.name);
    return !unit || (selectsAs(unit, wanted) ? !isMember(unit) : reason !== "Conflict");
  });
}

/** Whether the group's status or labels disagree with these units. A group that is not Ready may wait for any unit. */
function isAffectedByUnits(group: NodeGroup, { units, gone }: UnitChanges): boolean {
  if (isIdle(group)) return false;
  const listed = new Set(group.status?.nodeUnits);
  const isMember = memberTest(group);
  const disagrees = (unit: Obj): boolean =>
    isMember(unit) !== listed.has(nameOf(unit)) || isMember(unit) !== hasGroupLabel(unit, nameOf(group));
  return !isTrue(group, "Ready") || gone.some((name) => listed.has(name)) || units.some(disagrees);
}
