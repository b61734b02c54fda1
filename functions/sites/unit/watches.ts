import type { Watch } from "lull";
import { isPaused, isTerminating, keyOf, nameOf } from "lull/kinds";
import { type NodeChanges, watchNodes } from "../changes.ts";
import type { NodeUnit } from "./api.ts";
import { settle } from "./settle.ts";
import { siteOf } from "./site.ts";
import { isDeletionHeld } from "./takeover.ts";
import { validate } from "./validate.ts";

export const watches: Watch<NodeUnit>[] = [
  watchNodes((changes) => [...changes.units.values()].filter((unit) => isAffectedByNodes(unit, changes)).map(keyOf)),
];

/** Whether one of these Nodes, or the unit's status, needs a write. A conflict that is already reported needs none. */
export function isAffectedByNodes(unit: NodeUnit, { nodes, gone, units }: NodeChanges): boolean {
  if (isPaused(unit) || isDeletionHeld(unit) || (validate(unit).length > 0 && !isTerminating(unit))) return false;
  const ready = new Set(unit.status?.readyNodes);
  const notReady = new Set(unit.status?.notReadyNodes);
  const conflicting = new Set(unit.status?.conflictNodes);
  const held = new Set(unit.status?.takeover?.heldNodes);
  if (gone.some((name) => ready.has(name) || notReady.has(name) || held.has(name) || isTerminating(unit))) return true;

  const site = siteOf(unit, units, new Set([...ready, ...notReady]));
  return nodes.some((node) => {
    const name = nameOf(node);
    const { listed, patch, conflicts, hold } = settle(site, node);
    return (
      patch !== undefined ||
      ready.has(name) !== (listed && node.ready) ||
      notReady.has(name) !== (listed && !node.ready) ||
      held.has(name) !== (hold !== undefined) ||
      conflicting.has(name) !== conflicts.length > 0
    );
  });
}
