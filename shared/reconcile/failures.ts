import { isSingleton } from "../api/crd.ts";
import { rootFor } from "../api/define.ts";
import { asSent } from "../api/labelled.ts";
import { isLeftAlone } from "../api/selection.ts";
import { setStatus } from "../api/writes.ts";
import { condition, isPaused, stableMessage, withCondition } from "../kube/conditions.ts";
import { isTerminating, type Key, keyId, keyText } from "../kube/objects.ts";
import { messageOf } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import { sameJson } from "../util/values.ts";
import type { FunctionClient } from "./client.ts";
import { writeOwn } from "./send-write.ts";
import { getRoot } from "./stage.ts";

/** The broker's sixth try comes 15.5 s after its first, and until then its retries keep this process awake. */
const LASTING = { count: 4, ms: 15_000 };
const MAX_TRACKED = 10_000;

/** Puts `Reconciled=False` on a root whose passes keep failing, since its logs will be gone before anyone looks. */
export class Failures {
  readonly #client: FunctionClient;
  readonly #streaks = new Map<string, { since: number; count: number }>();

  constructor(client: FunctionClient) {
    this.#client = client;
  }

  forget(key: Key): void {
    this.#streaks.delete(keyId(key));
  }

  async note(key: Key, error: unknown): Promise<void> {
    if (this.#streaks.size >= MAX_TRACKED) this.#streaks.clear();
    const streak = this.#streaks.get(keyId(key)) ?? { since: Date.now(), count: 0 };
    this.#streaks.set(keyId(key), streak);
    if (++streak.count < LASTING.count || Date.now() - streak.since < LASTING.ms) return;
    try {
      await this.#mark(key, error);
    } catch (cause) {
      this.#client.log.debug({ root: keyText(key), error: messageOf(cause) }, "could not set Reconciled=False");
    }
  }

  async #mark(key: Key, error: unknown): Promise<void> {
    const { fn, read, rest } = this.#client;
    const def = rootFor(fn, key);
    const root = isSingleton(def.kind) ? undefined : await getRoot(def, key, read);
    if (!root || isPaused(root) || (isTerminating(root) && !def.finalizer?.plan)) return;
    if (await isLeftAlone(def, root, this.#client)) return;
    const failed = stableMessage(condition("Reconciled", false, "PassFailed", clip(messageOf(error), 512)));
    const status = withCondition(root, failed, new Date());
    if (!sameJson(status, root.status)) await writeOwn(rest, asSent(setStatus(def.kind, root, status), root));
  }
}
