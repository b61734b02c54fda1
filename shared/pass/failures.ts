import { isFixed } from "../api.ts";
import { messageOf } from "../kube/errors.ts";
import { isTerminating, type Key, keyText } from "../kube/objects.ts";
import { writeOwn } from "../kube/writer.ts";
import { condition, isPaused, quoted, withCondition } from "../model/conditions.ts";
import { clip, sameJson } from "../model/values.ts";
import { setStatus } from "../model/writes.ts";
import { type Runtime, rootNamed } from "../runtime.ts";

/** The broker's sixth try comes 15.5 s after its first, and until then its retries keep this process awake. */
const LASTING = { count: 4, ms: 15_000 };
const MAX_TRACKED = 10_000;

/** Puts `Reconciled=False` on a root whose passes keep failing, since its logs will be gone before anyone looks. */
export class Failures {
  readonly #runtime: Runtime;
  readonly #streaks = new Map<string, { since: number; count: number }>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  forget(key: Key): void {
    this.#streaks.delete(keyText(key));
  }

  async note(key: Key, error: unknown): Promise<void> {
    if (this.#streaks.size >= MAX_TRACKED) this.#streaks.clear();
    const streak = this.#streaks.get(keyText(key)) ?? { since: Date.now(), count: 0 };
    this.#streaks.set(keyText(key), streak);
    if (++streak.count < LASTING.count || Date.now() - streak.since < LASTING.ms) return;
    try {
      await this.#mark(key, error);
    } catch (cause) {
      this.#runtime.log.debug({ root: keyText(key), error: messageOf(cause) }, "could not set Reconciled=False");
    }
  }

  async #mark(key: Key, error: unknown): Promise<void> {
    const { fn, read, rest } = this.#runtime;
    const def = rootNamed(fn, key.kind);
    const root = isFixed(def.kind) ? undefined : await read.find(def.kind, key);
    if (!root || isPaused(root) || (isTerminating(root) && !def.finalize)) return;
    const failed = quoted(condition("Reconciled", false, "PassFailed", clip(messageOf(error), 512)));
    const status = withCondition(root, failed, new Date());
    if (!sameJson(status, root.status)) await writeOwn(rest, setStatus(def.kind, root, status));
  }
}
