import { batchOf, type Plan, type PlanContext, patch, progressOf, util, type Write } from "lull";
import { metadataOf, Node } from "lull/kinds";
import { isDnsSubdomain } from "lull/schema";
import { UNIT_LABEL_VALUE } from "../labels.ts";
import { Draft } from "../node/draft.ts";
import { type ItemId, labelId, valueOn } from "../node/items.ts";
import { goneUnitsIn, idsHeldBy } from "../node/record.ts";
import type { NodeView } from "../node/view.ts";
import type { Observed } from "./observe.ts";

/** How long a patched Node is left alone. A pass whose unit went during the patch needs the record to undo it. */
const UNDO_MS = 5000;

export function plan({ nodes, units, restoreEndsAt }: Observed, { now, results }: PlanContext): Plan {
  if (nodes.length > 0 && restoreEndsAt && restoreEndsAt > now) return { writes: [], wakeAt: restoreEndsAt };
  const needed = nodes.flatMap((node) =>
    forget(node, units).map((write) => {
      const isRecent = Math.abs(now.getTime() - Date.parse(node.patchedAt ?? "")) < UNDO_MS;
      return { write, waits: isRecent && write.event !== undefined };
    }),
  );
  const due = needed.filter(({ waits }) => !waits).map(({ write }) => write);
  const { writes, resume } = batchOf(due, progressOf(results, Node));
  return { writes, resume, wakeAt: due.length < needed.length ? new Date(now.getTime() + UNDO_MS) : undefined };
}

/** Drops gone units from a record, and removes only their membership labels. No status is left to prove the rest. */
function forget(node: NodeView, units: ReadonlySet<string>): Write[] {
  const gone = goneUnitsIn(node.record, units);
  const draft = new Draft(node);
  const left: ItemId[] = [];
  for (const unit of gone) {
    for (const id of idsHeldBy(node.record, unit)) {
      draft.leave(id, unit);
      if (draft.record.has(id)) continue;
      if (id === labelId(unit) && isDnsSubdomain(unit) && valueOn(node, id) === UNIT_LABEL_VALUE) draft.remove(id);
      else left.push(id);
    }
  }
  const body = draft.toPatch();
  if (!body) return [];
  const message = `NodeUnit ${util.summarize(gone, ", ")} is gone. Remove by hand what it left: ${util.sortedUnique(left).join(", ")}`;
  const event = left.length > 0 ? ({ type: "Warning", reason: "ItemsLeft", message, on: node } as const) : undefined;
  return [{ ...patch(metadataOf(Node), node, body), event }];
}
