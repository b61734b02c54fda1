import { rootFor } from "../api/define.ts";
import { type Key, keyText } from "../kube/objects.ts";
import { sameJson } from "../util/values.ts";
import { type FunctionClient, roundContextOf } from "./client.ts";
import { showWrite } from "./describe.ts";
import { planFirstRound } from "./round.ts";
import { getRoot, isWellFormed, stageOf } from "./stage.ts";

/** Shows a root's first round, and stores nothing. `from` is for a root's own `preview`. */
export async function dryRun(client: FunctionClient, key: Key, from: string): Promise<object | undefined> {
  const [def, ctx] = [rootFor(client.fn, key), roundContextOf(client)];
  const root = await getRoot(def, key, ctx.read);
  if (!root) return undefined;
  if (def.preview && isWellFormed(await stageOf(def, root, ctx.settings)))
    return (await def.preview(root, ctx, from)).answer;

  const round = await planFirstRound(def, root, ctx);
  const { stage, status, events = [] } = round;
  if (stage.is === "delegated") return dryRun(client, stage.to, from);
  return {
    root: keyText(key),
    dryRun: true,
    state: stage.is,
    addsFinalizer: round.addFinalizer && def.finalizer?.name,
    writes: [round.statusFirst ?? [], round.writes, round.removeFinalizer ?? []].flat().map(showWrite),
    status,
    statusChanges: status !== undefined && !sameJson(status, root.status),
    events: events.map(({ type, reason, message }) => ({ type, reason, message })),
    wakeAt: round.wakeAt,
  };
}
