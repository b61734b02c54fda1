import { getOwn } from "../../../shared/index.ts";
import { UNIT_MARK } from "../names.ts";
import { Draft } from "../node/draft.ts";
import { type ItemId, labelId, UNSCHEDULABLE, valueOn } from "../node/items.ts";
import { idsHeldBy } from "../node/record.ts";
import type { NodeView } from "../node/view.ts";
import type { Site } from "./site.ts";

/** What one unit means for one Node. */
export interface Settlement {
  node: NodeView;
  /** Whether the unit's status names the Node. */
  listed: boolean;
  /** The merge patch that the Node needs. */
  patch?: object;
  /** The ids that the Node has for the unit, before the patch or after. They must be in `status.applied` first. */
  ids: ItemId[];
  /** The wanted ids that have another value. */
  conflicts: ItemId[];
  /** Whether it is a former member that is left as it is. */
  kept?: boolean;
}

/** Never overwrites a value that lull did not set, so undoing needs no old value. */
export function settle(site: Site, node: NodeView): Settlement {
  const member = site.isMember(node);
  const labelled = getOwn(node.metadata.labels, site.name) === UNIT_MARK;
  const recorded = idsHeldBy(node.record, site.name);
  if (!member && !labelled && recorded.length === 0) return { node, listed: false, ids: [], conflicts: [] };
  if (!member && site.keeps(node))
    return { node, listed: true, ids: recorded.filter((id) => site.applied.has(id)), conflicts: [], kept: true };

  const draft = new Draft(node);
  // A kubelet can forge its record, to have lull lift a taint. It cannot write the unit's status.
  for (const id of recorded) if (!site.applied.has(id)) draft.leave(id, site.name);
  if (labelled && !draft.record.has(labelId(site.name))) adopt(site, node, draft);

  const held = idsHeldBy(draft.record, site.name);
  const conflicts: ItemId[] = [];
  for (const id of held) if (!member || !site.items.has(id)) withdraw(site.name, node, draft, id);
  if (member) for (const [id, value] of site.items) if (!place(site.name, node, draft, id, value)) conflicts.push(id);

  const patch = draft.toPatch();
  const ids = [...new Set([...held, ...idsHeldBy(draft.record, site.name)])];
  // Without the label, only the status leads back to a former member that still has items.
  return { node, listed: member || (!labelled && held.length > 0), patch, ids, conflicts };
}

/** SuperEdge kept no record. What makes a Node a member was there before it, and so is not lull's to take off. */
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

/** False if the item has another value, which is not this unit's alone. */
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
