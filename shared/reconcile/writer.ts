import type { Delete, Fight, Result, Write } from "../api/writes.ts";
import { ApiError } from "../kube/errors.ts";
import type { Obj } from "../kube/objects.ts";
import { mapLimit } from "../util/concurrency.ts";
import { groupBy, sha256 } from "../util/values.ts";
import { fightMessage, storedFights } from "./contested.ts";
import { deletionEvents } from "./events.ts";
import type { PassIo } from "./loop.ts";
import type { WriteReport } from "./next-step.ts";
import { rolloutEvents } from "./rollout.ts";
import { checksRoot, holds, isAsPlanned, isTo, targetOf } from "./root-checks.ts";
import type { Round } from "./round.ts";
import { FRESH_ANSWER_MS, TURN_MS } from "./timing.ts";

const MAX_SEQUENCES = 10;

export interface WriterIo extends Pick<PassIo, "record"> {
  send(root: Obj, write: Write): Promise<Result>;
  now(): Date;
  isLate(): boolean;
  getRoot(): Promise<Obj | undefined>;
}

/** Sends the writes of one pass, and adds to `results` how each ended. */
export class PassWriter {
  /** How many writes have changed something. */
  changes = 0;
  /** The latest copy of the root that this round's checks and writes brought back. */
  latestRoot: Obj | undefined;
  readonly #io: WriterIo;
  readonly #results: Result[];
  readonly #refused = new Set<string>();
  readonly #done = new Set<string>();
  /** The deletes that are done, and have no Event yet. */
  readonly #unrecorded: Delete[] = [];
  #notedFight = false;

  constructor(io: WriterIo, results: Result[]) {
    this.#io = io;
    this.#results = results;
  }

  /** Sends a round's writes, unless the root has changed since it was read. */
  async sendRound(root: Obj, { addFinalizer, statusFirst, writes }: Round): Promise<WriteReport> {
    const first = addFinalizer ?? statusFirst;
    this.latestRoot = undefined;
    if (first) return this.#sendBehind(root, first, writes);
    const isCurrent =
      sequencesOf(writes).every(([write]) => write && checksRoot(write, root)) ||
      isAsPlanned(root, await this.#getRoot());
    return isCurrent ? this.#sendAll(root, writes, this.changes) : STALE;
  }

  /** Sends the clean-up of a root that is gone, but only to the objects that this pass has already written. */
  async sendAfterGone(root: Obj, writes: Write[]): Promise<WriteReport> {
    const written = new Set(this.#results.flatMap(({ outcome, write }) => (outcome === "done" ? targetOf(write) : [])));
    const own = writes.filter((write) => written.has(targetOf(write)) && !isTo(root, write));
    return own.length > 0 && (await this.#getRoot()) ? STALE : this.#sendAll(root, own, this.changes);
  }

  /**
   * Sends one of the runtime's writes to the root, however late it is. It gives the root as stored, or undefined if the
   * write was stale. A refusal is thrown, since no status could report it.
   */
  async sendToRoot(root: Obj, write: Write): Promise<Obj | undefined> {
    return storedBy(await this.#send(root, write));
  }

  /** Annotates the root if the round asks for that. It gives the root as stored, or undefined if the write was stale. */
  async sendMark(root: Obj, { mark }: Round): Promise<Obj | undefined> {
    const result = mark && (await this.#io.send(root, mark));
    // The annotation only helps a restore, so a policy that refuses it holds nothing up.
    return !result || result.outcome === "refused" ? root : result.outcome === "done" ? result.object : undefined;
  }

  /** Sends the writes that store a round's progress, however late it is. */
  async sendCheckpoint(root: Obj, writes: Write[]): Promise<void> {
    await mapLimit(writes, MAX_SEQUENCES, (write) => this.#send(root, write));
  }

  /** Sends a write to the root, and then the others. The Events of that first write go beside them. */
  async #sendBehind(root: Obj, first: Write, writes: Write[]): Promise<WriteReport> {
    const [before, sentAt] = [this.changes, this.#io.now().getTime()];
    const stored = storedBy(await this.#sendAlone(root, first));
    if (!stored) return STALE;
    const isFresh = this.#io.now().getTime() - sentAt < FRESH_ANSWER_MS;
    const sending = this.#sendAll(root, writes, before, isFresh ? stored : undefined);
    await Promise.allSettled([sending, this.#recordRollout(root, first, stored)]);
    return sending;
  }

  /** `fresh` is a copy of the root that has only just arrived. It serves the guard of the very first write. */
  async #sendAll(root: Obj, writes: Write[], changesBefore: number, fresh?: Obj): Promise<WriteReport> {
    const report = { stale: 0, refused: 0, complete: true, cut: false };
    const yieldAt = this.#io.now().getTime() + TURN_MS;
    let othersWait = false;
    const sendOne = async (write: Write): Promise<Result["outcome"]> => {
      if (this.#refused.size > 0 && this.#refused.has(fingerprint(write))) return "refused";
      const result = await this.#send(root, write, write === writes[0] ? fresh : undefined);
      // A plan learns of a write that has not worked from the next round, in which it is held back.
      if (result.outcome === "done" && result.fight) report.refused++;
      if (result.outcome === "refused") this.#refused.add(fingerprint(write));
      if (result.outcome !== "done") report[result.outcome]++;
      return result.outcome;
    };
    const sendSequence = async (sequence: Write[]): Promise<boolean> => {
      let isComplete = true;
      for (const [index, write] of sequence.entries()) {
        // A long sequence makes way for the next round of those that have ended. Its first write may be only a fence.
        const yields = othersWait && index > 1 && this.#io.now().getTime() > yieldAt;
        if (yields || this.#io.isLate()) {
          report.cut = true;
          return false;
        }
        const outcome = await sendOne(write);
        if (outcome === "done") continue;
        if (!write.independent) return false;
        // A stale write may mean that the pass has stalled, and no precondition would stop a create that follows.
        if (outcome === "stale" && !isAsPlanned(root, await this.#getRoot())) return false;
        isComplete = false;
      }
      othersWait = true;
      return isComplete;
    };
    try {
      const complete = (await mapLimit(sequencesOf(writes), MAX_SEQUENCES, sendSequence)).every(Boolean);
      return { ...report, complete, changed: this.changes - changesBefore };
    } finally {
      // Deletes are recorded even if a later write fails, since no retry would know of them.
      await mapLimit(deletionEvents(this.#unrecorded.splice(0)), MAX_SEQUENCES, (event) =>
        this.#io.record(root, event),
      );
    }
  }

  async #send(root: Obj, write: Write, fresh?: Obj): Promise<Result> {
    const result = await this.#sendAlone(root, write, fresh);
    if (result.outcome === "done" && result.object) await this.#recordRollout(root, write, result.object);
    return result;
  }

  /** Sends a write if its guard holds. The caller records what it means for the root's rollout. */
  async #sendAlone(root: Obj, write: Write, fresh?: Obj): Promise<Result> {
    const allowed = !write.guard || holds(write.guard, root, fresh ?? (await this.#getRoot()), this.#io.now());
    const result: Result = allowed ? await this.#io.send(root, write) : { write, outcome: "stale" };
    this.#results.push(result);
    if (result.outcome !== "stale" && result.fight) await this.#noteFight(root, result.fight);
    if (result.outcome !== "done") return result;
    if (isTo(root, write)) this.latestRoot = write.kind.metadataOnly ? undefined : result.object;
    if (!this.#isChange(write, result.object)) return result;
    this.changes++;
    if (write.op === "delete") this.#unrecorded.push(write);
    if (write.event) await this.#io.record(root, write.event);
    return result;
  }

  async #recordRollout(root: Obj, write: Write, stored: Obj): Promise<void> {
    if (write.op !== "status" || !isTo(root, write)) return;
    for (const event of rolloutEvents(root, stored)) await this.#io.record(root, event);
  }

  /** Records one Event for a root, when its first fight begins. */
  async #noteFight(root: Obj, fight: Fight): Promise<void> {
    if (this.#notedFight || storedFights(root).length > 0) return;
    this.#notedFight = true;
    await this.#io.record(root, { type: "Warning", reason: "Contested", message: fightMessage(fight) });
  }

  async #getRoot(): Promise<Obj | undefined> {
    this.latestRoot = await this.#io.getRoot();
    return this.latestRoot;
  }

  #isChange(write: Write, stored: Obj | undefined): boolean {
    if (write.op === "create") return true;
    if (write.resourceVersion !== undefined) return stored?.metadata.resourceVersion !== write.resourceVersion;
    // With no version to compare, only a repeated write is known to change nothing.
    const id = fingerprint(write);
    const isFirst = !this.#done.has(id);
    this.#done.add(id);
    return isFirst;
  }
}

const STALE: WriteReport = { changed: 0, stale: 1, refused: 0, complete: false, cut: false };

function storedBy(result: Result): Obj | undefined {
  if (result.outcome === "refused") throw new ApiError(result.code, result.message);
  return result.outcome === "done" ? result.object : undefined;
}

function sequencesOf(writes: Write[]): Write[][] {
  return [...groupBy(writes, (write) => write.sequence).values()];
}

function fingerprint(write: Write): string {
  const content = write.op === "delete" ? write.uid : write.body;
  return sha256(JSON.stringify([write.op, targetOf(write), write.as, content]));
}
