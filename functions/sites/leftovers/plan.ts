import {
  isDnsSubdomain,
  metadataOf,
  Node,
  type Plan,
  patch,
  sortedUnique,
  summarize,
  type Write,
} from "../../../shared/index.ts";
import { batchOf } from "../batch.ts";
import { UNIT_MARK } from "../names.ts";
import { Draft } from "../node/draft.ts";
import { type ItemId, labelId, valueOn } from "../node/items.ts";
import { idsHeldBy, unitsIn } from "../node/record.ts";
import type { NodeView } from "../node/view.ts";
import type { Observed } from "./observe.ts";

/** A pass whose patch has landed after its unit went takes it back at once, and needs the record for that. */
const TAKING_BACK_MS = 5000;

export function plan({ nodes, units, progress }: Observed, now: Date): Plan {
  const needed = nodes.flatMap((node) =>
    forget(node, units).map((write) => {
      const isRecent = Math.abs(now.getTime() - Date.parse(node.patchedAt ?? "")) < TAKING_BACK_MS;
      return { write, waits: isRecent && write.event !== undefined };
    }),
  );
  const due = needed.filter(({ waits }) => !waits).map(({ write }) => write);
  const { writes, resume } = batchOf(due, progress);
  return { writes, resume, wakeAt: due.length < needed.length ? new Date(now.getTime() + TAKING_BACK_MS) : undefined };
}

/** With the unit went the status that tells a true entry from a forged one, so only the membership label is removed. */
function forget(node: NodeView, units: ReadonlySet<string>): Write[] {
  const gone = unitsIn(node.record).filter((unit) => !units.has(unit));
  const draft = new Draft(node);
  const left: ItemId[] = [];
  for (const unit of gone) {
    for (const id of idsHeldBy(node.record, unit)) {
      draft.leave(id, unit);
      if (draft.record.has(id)) continue;
      if (id === labelId(unit) && isDnsSubdomain(unit) && valueOn(node, id) === UNIT_MARK) draft.remove(id);
      else left.push(id);
    }
  }
  const body = draft.toPatch();
  if (!body) return [];
  const message = `NodeUnit ${summarize(gone, ", ")} is gone. Remove by hand what it left: ${sortedUnique(left).join(", ")}`;
  const event = left.length > 0 ? ({ type: "Warning", reason: "ItemsLeft", message, on: node } as const) : undefined;
  return [{ ...patch(metadataOf(Node), node, body), event }];
}
