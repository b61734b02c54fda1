import { isPaused, isTerminating, nameOf, type Obj } from "../../../shared/index.ts";
import type { NodeChanges } from "../node/changes.ts";
import type { NodeUnit } from "./api.ts";
import { faultsOf } from "./faults.ts";
import { settle } from "./settle.ts";
import { siteOf } from "./site.ts";

/** Whether these Nodes call for a write, to one of them or to the unit's status. A known conflict does not. */
export function isAffectedByNodes(
  unit: NodeUnit,
  { nodes, gone }: NodeChanges,
  all: ReadonlyMap<string, Obj>,
): boolean {
  if (isPaused(unit) || (faultsOf(unit).length > 0 && !isTerminating(unit))) return false;
  const ready = new Set(unit.status?.readyNodes);
  const notReady = new Set(unit.status?.notReadyNodes);
  const conflicting = new Set(unit.status?.conflictNodes);
  if (gone.some((name) => ready.has(name) || notReady.has(name) || isTerminating(unit))) return true;

  const site = siteOf(unit, all, new Set([...ready, ...notReady]));
  return nodes.some((node) => {
    const name = nameOf(node);
    const { listed, patch, conflicts } = settle(site, node);
    return (
      patch !== undefined ||
      ready.has(name) !== (listed && node.ready) ||
      notReady.has(name) !== (listed && !node.ready) ||
      conflicting.has(name) !== conflicts.length > 0
    );
  });
}
