import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isFixed } from "../api.ts";
import type { Cause, Pass, Root } from "../define.ts";
import { ApiError, Conflict } from "../kube/errors.ts";
import { isTerminating, type Key, keyText, type Obj } from "../kube/objects.ts";
import { createReader, type Reader } from "../kube/reader.ts";
import { conditionOf } from "../model/conditions.ts";
import { sameJson, timestamp } from "../model/values.ts";
import { type Result, setStatus, type Write } from "../model/writes.ts";
import { type Runtime, rootNamed } from "../runtime.ts";
import { setAlarm } from "./alarms.ts";
import { type Decision, decide, findRoot, isActive, stageOf } from "./decide.ts";
import { type Coverage, coverageOf, covers } from "./filter.ts";
import { holdWrite } from "./finalizer.ts";
import { PassWriter } from "./lanes.ts";
import { recordEvent } from "./record.ts";

/** A request may wait out one pass and then its own, and the broker waits 60 s. */
export const PASS_MS = 25_000;
/** No round or write starts after this, which leaves time for the status. */
const WRITING_MS = 20_000;
const MAX_CONFLICTS = 6;

export interface Job {
  key: Key;
  causes: Cause[];
  /** The root's alarm rang, or the sweep found it. Only such a pass may put the alarm off. */
  alarm?: boolean;
}

export interface PassReport {
  /** `continued` means that work is left, and the caller must send `resume`. */
  outcome: "done" | "continued" | "gone" | "paused" | "delegated";
  delegate?: Key;
  results: Result[];
  changes: number;
  status?: object;
  reason?: string;
  wakeAt?: Date;
}

type Ending = Omit<PassReport, "results" | "changes">;
/** How a round ends if it is not the last: with progress, or with a race lost. */
type Again = "again" | "conflict";

/** Observes, plans and writes until a round changes nothing. It throws only what a retry could mend. */
export async function runPass(runtime: Runtime, job: Job): Promise<PassReport> {
  const abort = new AbortController();
  setMaxListeners(0, abort.signal);
  const timer = setTimeout(() => abort.abort(), PASS_MS);
  try {
    return await new PassLoop(runtime, job, abort.signal).run();
  } finally {
    clearTimeout(timer);
    // When one of several parallel reads fails, the others must not outlive the answer.
    abort.abort();
  }
}

class PassLoop {
  readonly #runtime: Runtime;
  readonly #key: Key;
  readonly #def: Root;
  readonly #read: Reader;
  readonly #writer: PassWriter;
  readonly #pass: Pass<unknown>;
  #mayPutOffAlarm: boolean;
  /** The root as the last round's writes met it. The next round starts from it, and checks it again before it writes. */
  #nextRoot: Obj | undefined;
  #lastRoot: Obj | undefined;
  #covered: Coverage = new Set();
  /** A round that begins before this time may be followed by a change that gives no event. */
  #filterWorksAt = 0;

  constructor(runtime: Runtime, { key, causes, alarm = false }: Job, signal: AbortSignal) {
    this.#runtime = runtime;
    this.#key = key;
    this.#def = rootNamed(runtime.fn, key.kind);
    this.#read = createReader(runtime.rest, runtime.settings, { signal });
    this.#writer = new PassWriter({
      client: runtime,
      signal,
      isLate: () => this.#isLate(),
      freshRoot: () => this.#findRoot(),
    });
    this.#pass = { causes, results: this.#writer.results, began: new Date(), signal };
    this.#mayPutOffAlarm = alarm;
  }

  async run(): Promise<PassReport> {
    for (let conflicts = 0; ; ) {
      const began = Date.now();
      const step = await this.#round();
      const last = typeof step === "object" && (step.outcome === "continued" || (await this.#mayEnd(step, began)));
      if (last) return this.#report(step);
      conflicts = step === "conflict" ? conflicts + 1 : 0;
      if (conflicts >= MAX_CONFLICTS)
        throw new Conflict(`other writers keep changing what ${keyText(this.#key)} needs`);
      if (this.#isLate()) return this.#report({ outcome: "continued" });
      if (conflicts > 1) await sleep(Math.random() * 10 * 2 ** conflicts);
    }
  }

  #report(ending: Ending): PassReport {
    const { results, changes } = this.#writer;
    // Resuming without progress would loop for good. The broker's retries back off, and end.
    if (ending.outcome === "continued" && changes === 0)
      throw new ApiError(0, `the pass of ${keyText(this.#key)} ran out of time`);
    return { ...ending, results, changes };
  }

  async #round(): Promise<Ending | Again> {
    let root = this.#nextRoot ?? (await this.#findRoot());
    this.#nextRoot = undefined;
    if (!root) return this.#takeBack();
    this.#lastRoot = root;
    const stage = await stageOf(this.#def, root);
    if (stage.is === "delegated") return { outcome: "delegated", delegate: stage.to };
    const active = isActive(stage);

    const hold = stage.is === "live" && holdWrite(this.#def, root);
    if (hold) root = await this.#writeRoot(root, hold);
    if (!root) return "conflict";

    const [decision] = await Promise.all([
      decide(this.#def, root, stage, this.#read, this.#pass),
      active && this.#widen(root),
    ]);
    const { changed, stale, refused, complete, cut, newerRoot } = await this.#writer.sendAll(root, decision.writes);
    if (decision.release && complete) return this.#release(root, decision);
    const unfinished = changed + stale + refused > 0 || cut || decision.more;
    if (unfinished && !decision.resume && !this.#isLate()) {
      this.#nextRoot = stale === 0 && !this.#def.takesBack ? newerRoot : undefined;
      return stale > 0 && changed === 0 ? "conflict" : "again";
    }

    const goesOn = stage.is !== "paused" && (unfinished || decision.resume);
    // Before the status: a plan may want to wake only because that changes, and no retry would want it again.
    if (!goesOn) await setAlarm(this.#runtime, this.#key, decision.wakeAt, false);
    const stored = await this.#storeStatus(root, decision);
    if (!stored) return "conflict";
    if (active && stored !== root) await this.#widen(stored);
    // A fixed root has no status, so its Events are all that can tell why nothing changed.
    if (this.#writer.changes > 0 || isFixed(this.#def.kind)) await this.#record(root, decision);
    return {
      outcome: stage.is === "paused" ? "paused" : goesOn ? "continued" : "done",
      status: decision.status,
      reason: conditionOf(stored, "Ready")?.reason,
      wakeAt: decision.wakeAt,
    };
  }

  async #takeBack(): Promise<Ending | Again> {
    const last = this.#lastRoot;
    if (!this.#def.takesBack || !last || isTerminating(last) || this.#writer.changes === 0) return { outcome: "gone" };
    const ghost = { ...last, metadata: { ...last.metadata, deletionTimestamp: timestamp(new Date()) } };
    const { writes } = await decide(this.#def, ghost, { is: "terminating" }, this.#read, this.#pass);
    const { changed, stale } = await this.#writer.sendAfterRoot(ghost, writes);
    return changed > 0 ? "again" : stale > 0 ? "conflict" : { outcome: "gone" };
  }

  /** Puts the alarm off if it may, and waits for a new filter to work. False means that either calls for one more round. */
  async #mayEnd({ wakeAt }: Ending, roundBegan: number): Promise<boolean> {
    const putOff = this.#mayPutOffAlarm && (await setAlarm(this.#runtime, this.#key, wakeAt, true));
    this.#mayPutOffAlarm = false;
    if (roundBegan >= this.#filterWorksAt) return !putOff;
    await this.#runtime.slots.lend(sleep(Math.max(0, this.#filterWorksAt - Date.now())));
    this.#filterWorksAt = 0;
    return false;
  }

  async #widen(root: Obj): Promise<void> {
    const wanted = coverageOf((await this.#def.interest?.(root, this.#read)) ?? []);
    if (covers(this.#covered, wanted)) return;
    this.#filterWorksAt = await this.#runtime.interest.widen(wanted);
    this.#covered = wanted;
  }

  async #release(root: Obj, decision: Decision): Promise<Ending | Again> {
    // Before the finalizer goes, since no pass would follow to make up for a crash.
    await this.#record(root, decision);
    return decision.release && (await this.#writeRoot(root, decision.release)) ? { outcome: "done" } : "conflict";
  }

  async #storeStatus(root: Obj, { status }: Decision): Promise<Obj | undefined> {
    return !status || sameJson(status, root.status)
      ? root
      : this.#writeRoot(root, setStatus(this.#def.kind, root, status));
  }

  /** Resolves with the root as stored, or undefined if the write was stale. A refusal here has no status to go to. */
  async #writeRoot(root: Obj, write: Write): Promise<Obj | undefined> {
    const result = await this.#writer.send(root, write);
    if (result.outcome === "refused") throw new ApiError(result.code, result.message);
    return result.outcome === "done" ? result.object : undefined;
  }

  async #record(root: Obj, { events = [] }: Decision): Promise<void> {
    for (const note of events) await recordEvent(this.#runtime, root, note);
  }

  #findRoot(): Promise<Obj | undefined> {
    return findRoot(this.#def, this.#key, this.#read);
  }

  #isLate(): boolean {
    return Date.now() - this.#pass.began.getTime() > WRITING_MS;
  }
}
