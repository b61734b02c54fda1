import type { FunctionDef } from "../define.ts";
import { type Key, keyText } from "../kube/objects.ts";
import type { Reader } from "../kube/reader.ts";
import { sameJson } from "../model/values.ts";
import { rootNamed } from "../runtime.ts";
import { decide, findRoot, stageOf } from "./decide.ts";
import { showWrite } from "./describe.ts";
import { holdWrite } from "./finalizer.ts";

/** The first round after the finalizer, with nothing stored. Undefined if there is no such root. */
export async function dryRun(
  fn: FunctionDef,
  key: Key,
  read: Reader,
  signal: AbortSignal,
  query: URLSearchParams,
): Promise<object | undefined> {
  const def = rootNamed(fn, key.kind);
  const root = await findRoot(def, key, read);
  if (!root) return undefined;
  const stage = await stageOf(def, root);
  if (stage.is === "delegated") return dryRun(fn, stage.to, read, signal, query);
  if (stage.is === "live" && def.preview) return def.preview(root, read, query);

  const pass = { causes: ["all" as const], results: [], began: new Date(), signal };
  const { writes, release, status, events = [], wakeAt } = await decide(def, root, stage, read, pass);
  return {
    root: keyText(key),
    dryRun: true,
    state: stage.is,
    addsFinalizer: stage.is === "live" && holdWrite(def, root) ? def.finalizer : undefined,
    writes: [...writes, ...(release ? [release] : [])].map(showWrite),
    status,
    statusChanges: status !== undefined && !sameJson(status, root.status),
    events: events.map(({ type, reason, message }) => ({ type, reason, message })),
    wakeAt,
  };
}
