import { setTimeout as sleep } from "node:timers/promises";
import { type Kind, keyOf, keyText, type Obj } from "../../../shared/kube/objects.ts";
import { Batcher } from "../../../shared/util/batcher.ts";
import type { DevContext } from "../cluster.ts";
import { watch } from "../watch.ts";

/**
 * Calls `step` with an object whenever it changes, one call at a time for each, and again after a failure.
 * Resolves with a way to call it for every object, for when something else has changed.
 */
export async function control<T extends Obj>(
  { plane, signal }: DevContext,
  kind: Kind<T>,
  step: (object: T) => Promise<unknown>,
): Promise<() => void> {
  const latest = new Map<string, T>();
  const flights = new Batcher<string, void>(async ([id]) => {
    for (let object = latest.get(id); object && !signal.aborted; object = latest.get(id)) {
      try {
        return void (await step(object));
      } catch {
        await sleep(250, undefined, { ref: false });
      }
    }
  });
  await watch({ rest: plane.admin, kind, signal }, (change, object) => {
    const id = keyText(keyOf(object));
    if (change === "delete") return void latest.delete(id);
    latest.set(id, object);
    void flights.join(id, id);
  });
  return () => {
    for (const id of latest.keys()) void flights.join(id, id);
  };
}
