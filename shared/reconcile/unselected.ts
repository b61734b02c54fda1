import type { Context } from "../api/context.ts";
import type { Plan } from "../api/plan.ts";
import type { Root } from "../api/root.ts";
import { isLeftAlone, selectsAll } from "../api/selection.ts";
import { ROOT_SELECTOR } from "../api/settings.ts";
import { isCreate, type Write } from "../api/writes.ts";
import { notReady } from "../kube/conditions.ts";
import { metadataOf } from "../kube/kinds.ts";
import { keyFor, keyText, type Obj, sameKind } from "../kube/objects.ts";
import { mapLimit } from "../util/concurrency.ts";
import { summarize } from "../util/text.ts";
import { sortedUnique } from "../util/values.ts";
import { isTo } from "./root-checks.ts";

const READS_AT_ONCE = 8;

/**
 * Keeps a plan within LULL_ROOT_SELECTOR where it writes other roots of its function. A root that it creates gets the
 * labels by which its maker is selected. A write to an unselected root is held back, and the Ready condition names it.
 */
export async function withinSelection(def: Root, root: Obj, plan: Plan, ctx: Context): Promise<Plan> {
  if (selectsAll(ctx.settings)) return plan;
  const siblingOf = (write: Write): Pick<Root, "kind" | "delegate"> | undefined =>
    isTo(root, write) ? undefined : def.siblings?.find(({ kind }) => sameKind(kind, write.kind));
  const found = await mapLimit(plan.writes, READS_AT_ONCE, async (write) => {
    const sibling = siblingOf(write);
    const target = sibling && !isCreate(write) && (await ctx.read.get(metadataOf(sibling.kind), write.at));
    return target && (await isLeftAlone({ ...sibling, siblings: def.siblings }, target, ctx)) ? [write] : [];
  });
  const held = new Set(found.flat());

  const writes = withoutHeld(plan.writes, held).map((write) => {
    const sibling = siblingOf(write);
    if (!sibling || (write.op !== "create" && write.op !== "apply") || sibling.delegate?.(write.body)) return write;
    const labels = { ...selectingLabels(root, ctx), ...write.body.metadata.labels };
    return { ...write, body: { ...write.body, metadata: { ...write.body.metadata, labels } } };
  });
  if (held.size === 0) return { ...plan, writes };

  const names = sortedUnique([...held].map(({ kind, at }) => keyText(keyFor(kind, at))));
  const message = `${ROOT_SELECTOR.name} does not select what this must change. Label these too: ${summarize(names, ", ")}`;
  const others = plan.status?.conditions.filter(({ type }) => type !== "Ready") ?? [];
  const status = plan.status && { ...plan.status, conditions: [notReady("AwaitingSelection", message), ...others] };
  return { ...plan, writes, status, finalized: false, more: false, resume: plan.resume && writes.length > 0 };
}

/** Drops the held writes, and those that follow one in its sequence and so rest on it. */
function withoutHeld(writes: Write[], held: Set<Write>): Write[] {
  const stopped = new Set<string | undefined>();
  return writes.filter((write) => {
    if (held.has(write) && !write.independent) stopped.add(write.sequence);
    return !held.has(write) && !stopped.has(write.sequence);
  });
}

function selectingLabels({ metadata: { labels = {} } }: Obj, { settings }: Context): Record<string, string> {
  const keys = settings.get(ROOT_SELECTOR).matchExpressions?.map(({ key }) => key);
  return Object.fromEntries(Object.entries(labels).filter(([key]) => keys?.includes(key)));
}
