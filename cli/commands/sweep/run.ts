import { randomUUID } from "node:crypto";
import { PING_EVENT } from "../../../shared/api/install.ts";
import { type Key, keyOf, keyText } from "../../../shared/kube/objects.ts";
import { listSelectedRoots, type SweepScope } from "../../../shared/reconcile/selected.ts";
import { byMetadata } from "../../../shared/reconcile/stage.ts";
import type { Runtime } from "../../../shared/server/runtime.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { messageOf } from "../../../shared/util/errors.ts";
import { sumOf } from "../../../shared/util/values.ts";
import type { Invoker } from "../proxy/invoker.ts";
import { passHere, passInFunction } from "../reconcile/passes.ts";

export interface Swept {
  roots: number;
  changes: number;
  /** Roots that the broker has yet to bring back. */
  deferred: number;
  failed: number;
  /** Why each root failed, if it was waited for. */
  errors?: { root: string; error: string }[];
}

const ROOTS_AT_ONCE = 4;
const MAX_LOCAL_SWEEPS = 10;

export async function askForSweep(invoker: Invoker): Promise<Swept> {
  const headers = {
    "content-type": "application/json",
    "ce-specversion": "1.0",
    "ce-id": randomUUID(),
    "ce-source": "lull-cli",
    "ce-type": PING_EVENT,
  };
  const { roots, changes, deferred, failed } = await invoker.post<Swept>({ headers, body: '{"sweep":true}' });
  return { roots, changes, deferred, failed };
}

/** Asks for each deferred root's pass directly, since nothing reports when the broker has delivered them. */
export async function seeThrough(swept: Swept, invoker: Invoker, scope: SweepScope): Promise<Swept> {
  const { fn } = scope;
  const keys = await rootKeysOf(scope);
  const tenth = Math.ceil(keys.length / 10);
  const errors: NonNullable<Swept["errors"]> = [];
  let [changes, done] = [swept.changes, 0];
  await mapLimit(keys, ROOTS_AT_ONCE, async (key) => {
    try {
      for (let more = true; more; ) {
        const report = await passInFunction(invoker, key);
        changes += report.changes;
        more = report.outcome === "continued";
      }
    } catch (error) {
      errors.push({ root: keyText(key), error: messageOf(error) });
    }
    if (++done % tenth === 0 || done === keys.length) console.error(`${fn.name}: waited for ${done} of ${keys.length}`);
  });
  return { roots: keys.length, changes, deferred: 0, failed: errors.length, errors };
}

/**
 * Runs every root's pass in this process. No event tells one root of what another's pass did, so it goes through them
 * again until none changes anything. What still changes after `MAX_LOCAL_SWEEPS` counts as deferred.
 */
export async function sweepHere(runtime: Runtime): Promise<Swept> {
  for (let sweeps = 1, changes = 0; ; sweeps++) {
    const keys = await rootKeysOf(runtime);
    const errors: NonNullable<Swept["errors"]> = [];
    const counts = await mapLimit(keys, ROOTS_AT_ONCE, async (key) => {
      try {
        return (await passHere(runtime, key)).changes;
      } catch (error) {
        errors.push({ root: keyText(key), error: messageOf(error) });
        return 0;
      }
    });
    changes += sumOf(counts, (count) => count);
    const deferred = counts.filter((count) => count > 0).length;
    if (deferred === 0 || sweeps === MAX_LOCAL_SWEEPS)
      return { roots: keys.length, changes, deferred, failed: errors.length, errors };
  }
}

function rootKeysOf({ fn, read, settings }: SweepScope): Promise<Key[]> {
  return listSelectedRoots({ fn: { ...fn, roots: fn.roots.map(byMetadata) }, read, settings }, (_, root) =>
    keyOf(root),
  );
}
