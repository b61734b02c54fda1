import type { Cause } from "../api/context.ts";
import { isSingleton } from "../api/crd.ts";
import { asRoot, asSent } from "../api/labelled.ts";
import type { Root } from "../api/root.ts";
import { FIGHT_RETRY } from "../api/settings.ts";
import { type Interest, interestsOf } from "../api/watches.ts";
import { type EventSpec, type Result, setStatus, type Write } from "../api/writes.ts";
import { conditionOf } from "../kube/conditions.ts";
import { isTerminating, type Key, keyText, kindId, type Obj } from "../kube/objects.ts";
import { Conflict, Unavailable } from "../util/errors.ts";
import { sameJson, timestamp } from "../util/values.ts";
import { contextOf } from "./client.ts";
import { Fights, type Streaks } from "./fights.ts";
import { nextStep } from "./next-step.ts";
import { isTo } from "./root-checks.ts";
import { planRound, type Round, type RoundContext } from "./round.ts";
import { getRoot, isObserved } from "./stage.ts";
import { START_WRITES_MS } from "./timing.ts";
import { PassWriter } from "./writer.ts";

const MAX_RETRIES = 6;

/** A root to reconcile, and why. */
export interface WorkItem {
  key: Key;
  causes: Cause[];
  /** The root's alarm rang, or the sweep found it. Only such a pass may postpone the alarm. */
  alarm?: boolean;
}

/** All that a pass does to the world. A test's model of a cluster can supply these too. */
export interface PassIo {
  ctx: RoundContext;
  send(write: Write): Promise<Result>;
  /** The field manager of the writes. */
  manager: string;
  /** What the process remembers of repeated writes. */
  streaks: Streaks;
  record(root: Obj, event: EventSpec): Promise<void>;
  /** Brings the root's alarm in line with `wakeAt`. It gives true if it postponed or deleted the alarm. */
  setAlarm(wakeAt: Date | undefined, mayPostpone: boolean): Promise<boolean>;
  /** Makes the filter pass these events. It gives the time from which the filter surely does. */
  widenFilter(interests: Interest[]): Promise<number>;
  sleep(ms: number): Promise<void>;
}

export interface PassReport {
  /** `continued` means that work is left, and that the caller must send `resume`. */
  outcome: "done" | "continued" | "gone" | "paused" | "unselected" | "delegated";
  delegate?: Key;
  results: Result[];
  changes: number;
  status?: object;
  reason?: string;
  wakeAt?: Date;
}

type Ending = Omit<PassReport, "results" | "changes">;

/** One reconcile of one root. It observes, plans and writes in rounds, until a round changes nothing. */
export class Pass {
  readonly #def: Root;
  readonly #key: Key;
  readonly #io: PassIo;
  readonly #writer: PassWriter;
  readonly #lateAt: number;
  #mayPostponeAlarm: boolean;
  /** The root that the last round began with. */
  #lastRoot: Obj | undefined;
  /** The root as the last round's writes left it. The next round starts from it, and checks it before it writes. */
  #nextRoot: Obj | undefined;
  /** The events that this pass has made the filter pass, and the time from which it does. */
  readonly #filter = { passes: new Set<string>(), worksAt: 0 };

  constructor(def: Root, { key, alarm = false }: WorkItem, io: PassIo) {
    const { now, results, read, settings } = io.ctx;
    const fights = new Fights({ ...io, now, read, retryMs: settings.get(FIGHT_RETRY) });
    const observe: Root["observe"] = async (root, ctx) =>
      (await Promise.all([def.observe(root, ctx), this.#widenFilter(root)]))[0];
    this.#def = { ...def, observe };
    this.#key = key;
    this.#io = io;
    this.#writer = new PassWriter(
      {
        send: async (root, write) => resultFor(def, root, write, await fights.send(root, asSent(write, root))),
        record: io.record,
        now,
        isLate: () => this.#isLate(),
        getRoot: () => this.#getRoot(),
      },
      results,
    );
    this.#lateAt = now().getTime() + START_WRITES_MS;
    this.#mayPostponeAlarm = alarm;
  }

  /** Runs the pass. It throws only what a retry could mend. */
  async run(): Promise<PassReport> {
    for (let retries = 0; ; ) {
      const began = this.#io.ctx.now().getTime();
      const step = await this.#round();
      if (typeof step === "object" && (await this.#mayEnd(step, began))) return this.#report(step);
      retries = step === "retry" ? retries + 1 : 0;
      if (retries >= MAX_RETRIES) throw new Conflict(`other writers keep changing what ${keyText(this.#key)} needs`);
      if (this.#isLate()) return this.#report({ outcome: "continued" });
      if (retries > 1) await this.#io.sleep(Math.random() * 10 * 2 ** retries);
    }
  }

  async #round(): Promise<Ending | "again" | "retry"> {
    const root = this.#nextRoot ?? (await this.#getRoot());
    this.#nextRoot = undefined;
    if (!root) return this.#afterGone();
    this.#lastRoot = root;

    const round = await this.#plan(root);
    if (round.stage.is === "delegated") return { outcome: "delegated", delegate: round.stage.to };
    const report = await this.#writer.sendRound(root, round);
    const step = nextStep(round, report, { isLate: this.#isLate() });
    if (step === "handOff") await this.#writer.sendCheckpoint(root, round.checkpoint?.(this.#io.ctx.results) ?? []);
    switch (step) {
      case "release":
        return this.#release(root, round);
      case "finish":
      case "handOff":
        return this.#finish(root, round, step === "handOff");
      case "again":
      case "retry": {
        // With `afterGone`, the root must be read after its writes, to see whether it went while they were in flight.
        const mustRead = report.stale > 0 || (this.#def.finalizer?.afterGone && round.writes.length > 0);
        if (!mustRead) this.#nextRoot = this.#writer.latestRoot;
        return step;
      }
    }
  }

  async #plan(root: Obj): Promise<Round> {
    const round = await planRound(this.#def, root, this.#io.ctx);
    this.#io.ctx.previous = round.seen ?? this.#io.ctx.previous;
    return round;
  }

  async #finish(root: Obj, round: Round, hasWorkLeft: boolean): Promise<Ending | "retry"> {
    const { stage, status, wakeAt } = round;
    // The alarm comes first. A plan may want it only because the status changes, and a retry would not want it again.
    if (!hasWorkLeft) await this.#io.setAlarm(wakeAt, false);
    const marked = await this.#writer.sendMark(root, round);
    if (!marked) return "retry";
    const isStored = !status || sameJson(status, marked.status);
    const stored = isStored ? marked : await this.#writer.sendToRoot(marked, setStatus(this.#def.kind, marked, status));
    if (!stored) return "retry";
    if (!isStored && isObserved(this.#def, stage)) await this.#widenFilter(stored);
    // A singleton has no status, so only its Events can tell why nothing changed.
    if (this.#writer.changes > 0 || isSingleton(this.#def.kind)) await this.#recordEvents(root, round);
    const outcome = stage.is === "paused" || stage.is === "unselected" ? stage.is : hasWorkLeft ? "continued" : "done";
    return { outcome, status, reason: conditionOf(stored, "Ready")?.reason, wakeAt };
  }

  async #release(root: Obj, round: Round): Promise<Ending | "retry"> {
    // Events come first, since no pass follows that could make up for a crash.
    await this.#recordEvents(root, round);
    const released = round.removeFinalizer && (await this.#writer.sendToRoot(root, round.removeFinalizer));
    return released ? { outcome: "done" } : "retry";
  }

  /** Takes back this pass's writes if its root went while they were in flight. */
  async #afterGone(): Promise<Ending | "again" | "retry"> {
    const last = this.#lastRoot;
    const mustTakeBack = this.#def.finalizer?.afterGone && last && !isTerminating(last) && this.#writer.changes > 0;
    if (!mustTakeBack) return { outcome: "gone" };
    const deletedRoot = { ...last, metadata: { ...last.metadata, deletionTimestamp: timestamp(this.#io.ctx.now()) } };
    const { changed, stale } = await this.#writer.sendAfterGone(deletedRoot, (await this.#plan(deletedRoot)).writes);
    return changed > 0 ? "again" : stale > 0 ? "retry" : { outcome: "gone" };
  }

  /** Gives false if the root must be read again: its alarm was postponed, or its filter was not active yet. */
  async #mayEnd({ outcome, wakeAt }: Ending, roundBegan: number): Promise<boolean> {
    if (outcome === "continued") return true;
    const postponed = this.#mayPostponeAlarm && (await this.#io.setAlarm(wakeAt, true));
    this.#mayPostponeAlarm = false;
    if (roundBegan >= this.#filter.worksAt) return !postponed;
    await this.#io.sleep(Math.max(0, this.#filter.worksAt - this.#io.ctx.now().getTime()));
    this.#filter.worksAt = 0;
    return false;
  }

  #report(ending: Ending): PassReport {
    const { changes } = this.#writer;
    // To resume without progress would loop for good. The broker's retries back off, and end.
    if (ending.outcome === "continued" && changes === 0)
      throw new Unavailable(`the pass of ${keyText(this.#key)} ran out of time`);
    return { ...ending, results: this.#io.ctx.results, changes };
  }

  async #widenFilter(root: Obj): Promise<void> {
    const interests = await interestsOf(this.#def, root, contextOf(this.#io.ctx));
    const ids = interests.map(({ kind, namespace, on }) => `${kindId(kind)} ${namespace} ${on}`);
    if (ids.every((id) => this.#filter.passes.has(id))) return;
    this.#filter.worksAt = await this.#io.widenFilter(interests);
    this.#filter.passes = new Set(ids);
  }

  async #recordEvents(root: Obj, { events = [] }: Round): Promise<void> {
    for (const event of events) await this.#io.record(root, event);
  }

  #getRoot(): Promise<Obj | undefined> {
    return getRoot(this.#def, this.#key, this.#io.ctx.read);
  }

  #isLate(): boolean {
    return this.#io.ctx.now().getTime() > this.#lateAt;
  }
}

/** Gives the answer to a write to a labelled root as that of any other root. */
function resultFor({ kind }: Root, root: Obj, write: Write, result: Result): Result {
  if (!kind.selector || !isTo(root, write)) return result;
  const object = result.outcome === "done" && result.object;
  return { ...result, write, ...(object && { object: asRoot(kind, object) }) };
}
