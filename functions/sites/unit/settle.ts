import { util } from "lull";
import { nameOf } from "lull/kinds";
import { UNIT_LABEL_VALUE } from "../labels.ts";
import { Draft } from "../node/draft.ts";
import { type ItemId, labelId, UNSCHEDULABLE, valueOn } from "../node/items.ts";
import { idsHeldBy } from "../node/record.ts";
import type { NodeView } from "../node/view.ts";
import type { Site } from "./site.ts";
import type { Hold } from "./takeover.ts";

/** What one unit needs on one Node. */
export interface Settlement {
  node: NodeView;
  /** Whether the unit's status names the Node. */
  listed: boolean;
  /** The merge patch that the Node needs. */
  patch?: object;
  /** The ids that the Node has for the unit, before or after the patch. `status.applied` must list them first. */
  ids: ItemId[];
  /** The wanted ids that have another value. */
  conflicts: ItemId[];
  /** Whether the Node is a former member that keeps its items because of a slip. */
  kept?: boolean;
  /** Says why a takeover leaves the Node as SuperEdge did. */
  hold?: Hold;
}

/** Plans one Node's items for one unit. It never overwrites another writer's value, so undoing needs no old value. */
export function settle(site: Site, node: NodeView): Settlement {
  const labelled = util.getOwn(node.metadata.labels, site.name) === UNIT_LABEL_VALUE;
  const recorded = idsHeldBy(node.record, site.name);
  const isMemberByRule = site.isMember(node);
  const hold = membershipHold(site, node, isMemberByRule, { labelled, isRecorded: recorded.length > 0 });
  const member = hold ? hold.is === "leaving" : isMemberByRule;
  if (!member && (hold || (!labelled && recorded.length === 0)))
    return { node, listed: false, ids: [], conflicts: [], hold };
  // Only ids in the unit's status count, since a kubelet can forge its record to have lull lift a taint. A restore
  // loses that status, so an entry also counts if it is just what the unit would set.
  const isTrusted = (id: ItemId): boolean =>
    site.applied.has(id) || ((member || site.restored) && site.items.get(id) === node.record.get(id)?.value);
  const isKept = site.kept.has(nameOf(node)) || (site.restored && site.slip !== undefined && labelled);
  if (!member && isKept) return { node, listed: true, ids: recorded.filter(isTrusted), conflicts: [], kept: true };

  const draft = new Draft(node);
  for (const id of recorded) if (!isTrusted(id)) draft.leave(id, site.name);
  if (labelled && !draft.record.has(labelId(site.name))) adopt(site, node, draft);

  const held = idsHeldBy(draft.record, site.name);
  const conflicts: ItemId[] = [];
  const lacking: ItemId[] = [];
  for (const id of held)
    if (!member || !(site.items.has(id) || site.ignored.has(id))) withdraw(site.name, node, draft, id);
  for (const [id, value] of member ? site.items : []) {
    if (site.inherited?.withholds(id) && valueOn(node, id) === undefined) lacking.push(id);
    else if (!place(site.name, node, draft, id, value)) conflicts.push(id);
  }

  const patch = draft.toPatch();
  const ids = [...new Set([...held, ...idsHeldBy(draft.record, site.name)])];
  // A former member without the label stays listed while it has items, since only the status leads back to it.
  const listed = member || (!labelled && held.length > 0);
  return { node, listed, patch, ids, conflicts, hold: lacking.length > 0 ? { is: "lacking", ids: lacking } : hold };
}

/** Finds why an inherited unit must not add or drop a Node, although lull's rule for members says so. */
function membershipHold(
  { inherited }: Site,
  node: NodeView,
  isMemberByRule: boolean,
  { labelled, isRecorded }: { labelled: boolean; isRecorded: boolean },
): Hold | undefined {
  const hasItems = labelled || isRecorded;
  if (!inherited || isMemberByRule === hasItems) return undefined;
  if (inherited.isMember(node) === hasItems) return { is: hasItems ? "leaving" : "joining" };
  // SuperEdge never cleans up after a unit that names no Nodes. A Node that lull has recorded left after the takeover.
  return labelled && !isRecorded ? { is: "left" } : undefined;
}

/** Records the items that SuperEdge set. It skips the cordon and the selector's labels, which others set. */
function adopt({ name, items, selectorKeys }: Site, node: NodeView, draft: Draft): void {
  if (selectorKeys.includes(name)) return;
  const spared = new Set([UNSCHEDULABLE, ...selectorKeys.map(labelId)]);
  for (const [id, value] of items) if (!spared.has(id) && valueOn(node, id) === value) draft.join(id, value, name);
}

function withdraw(unit: string, node: NodeView, draft: Draft, id: ItemId): void {
  const entry = draft.record.get(id);
  if (!entry || entry.value !== valueOn(node, id)) draft.record.delete(id);
  else if (entry.units.every((each) => each === unit)) draft.remove(id);
  else draft.leave(id, unit);
}

/** Puts an item on the Node. It gives false if another writer or another unit holds a different value. */
function place(unit: string, node: NodeView, draft: Draft, id: ItemId, wanted: string): boolean {
  const present = valueOn(node, id);
  const entry = draft.record.get(id);
  if (present === undefined) {
    draft.set(id, wanted, [unit, ...(entry?.value === wanted ? entry.units : [])]);
    return true;
  }
  if (entry?.value !== present) {
    draft.record.delete(id);
    return present === wanted;
  }
  if (present === wanted) draft.join(id, wanted, unit);
  else if (entry.units.every((each) => each === unit)) draft.set(id, wanted, [unit]);
  else draft.leave(id, unit);
  return draft.record.get(id)?.value === wanted;
}
