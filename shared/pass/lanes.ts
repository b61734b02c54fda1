import { mapLimit } from "../concurrency.ts";
import type { Obj } from "../kube/objects.ts";
import { sendWrite } from "../kube/writer.ts";
import { groupBy, sha256 } from "../model/values.ts";
import type { Delete, Result, Write } from "../model/writes.ts";
import type { Client } from "../runtime.ts";
import { deletionEvents, recordEvent } from "./record.ts";
import { checksRoot, holds, isAsPlanned, isTo, targetOf } from "./root-checks.ts";

const MAX_LANES = 10;

export interface WriteReport {
  /** Writes that changed something. */
  changed: number;
  stale: number;
  /** Writes refused for the first time in this pass. */
  refused: number;
  /** Whether every write is done. */
  complete: boolean;
  /** Whether time ran out before some write was sent. */
  cut: boolean;
  /** The latest copy of the root that a check or a write brought back. */
  newerRoot?: Obj;
}

export interface WriteContext {
  client: Client;
  signal: AbortSignal;
  isLate(): boolean;
  freshRoot(): Promise<Obj | undefined>;
}

/** Sends the writes of one pass, and remembers how they ended. */
export class PassWriter {
  readonly results: Result[] = [];
  changes = 0;
  readonly #context: WriteContext;
  readonly #refused = new Set<string>();
  readonly #done = new Set<string>();
  /** The deletes that are done, and have no Event yet. */
  readonly #unrecorded: Delete[] = [];
  #newerRoot: Obj | undefined;

  constructor(context: WriteContext) {
    this.#context = context;
  }

  sendAll(root: Obj, writes: Write[]): Promise<WriteReport> {
    return this.#sendLanes(root, writes, (fresh) => isAsPlanned(root, fresh));
  }

  /** For a root that is gone. Sends only the writes to other objects that this pass has already written. */
  sendAfterRoot(root: Obj, writes: Write[]): Promise<WriteReport> {
    const written = new Set(
      this.results.filter(({ outcome }) => outcome === "done").map(({ write }) => targetOf(write)),
    );
    const own = writes.filter((write) => written.has(targetOf(write)) && !isTo(root, write));
    return this.#sendLanes(root, own, (fresh) => fresh === undefined);
  }

  async #sendLanes(root: Obj, writes: Write[], isWanted: (fresh: Obj | undefined) => boolean): Promise<WriteReport> {
    const report: WriteReport = { changed: 0, stale: 0, refused: 0, complete: true, cut: false };
    const lanes = [...groupBy(writes, (write) => write.lane).values()];
    this.#newerRoot = undefined;
    if (!lanes.every(([first]) => first && checksRoot(first, root)) && !isWanted(await this.#freshRoot()))
      return { ...report, stale: writes.length, complete: false };
    try {
      await mapLimit(lanes, MAX_LANES, async (lane) => {
        for (const write of lane) {
          report.cut ||= this.#context.isLate();
          if (report.cut || !(await this.#sendInLane(root, write, report))) {
            report.complete = false;
            return;
          }
        }
      });
    } finally {
      // Also when a later write fails, since no retry would know of these deletes.
      const events = deletionEvents(this.#unrecorded.splice(0));
      await mapLimit(events, MAX_LANES, (event) => recordEvent(this.#context.client, root, event));
    }
    return { ...report, newerRoot: this.#newerRoot };
  }

  /** Sends one write, whatever the time. */
  async send(root: Obj, write: Write): Promise<Result & { changed: boolean }> {
    const { client, signal } = this.#context;
    const allowed = !write.guard || holds(write.guard, root, await this.#freshRoot());
    const result: Result = allowed ? await sendWrite(client.rest, write, { signal }) : { write, outcome: "stale" };
    this.results.push(result);
    if (result.outcome === "done" && isTo(root, write))
      this.#newerRoot = write.kind.metadataOnly ? undefined : result.object;
    const changed = result.outcome === "done" && this.#isChange(write, result.object);
    if (changed) this.changes++;
    if (changed && write.op === "delete") this.#unrecorded.push(write);
    if (changed && write.event) await recordEvent(client, root, write.event);
    return { ...result, changed };
  }

  async #freshRoot(): Promise<Obj | undefined> {
    this.#newerRoot = await this.#context.freshRoot();
    return this.#newerRoot;
  }

  async #sendInLane(root: Obj, write: Write, report: WriteReport): Promise<boolean> {
    if (this.#refused.size > 0 && this.#refused.has(fingerprint(write))) return false;
    const { outcome, changed } = await this.send(root, write);
    if (changed) report.changed++;
    if (outcome !== "done") report[outcome]++;
    if (outcome === "refused") this.#refused.add(fingerprint(write));
    return outcome === "done";
  }

  #isChange(write: Write, stored: Obj | undefined): boolean {
    if (write.op === "create") return true;
    if (write.resourceVersion !== undefined) return stored?.metadata.resourceVersion !== write.resourceVersion;
    // With no version to compare, only a repeat is known to change nothing.
    const id = fingerprint(write);
    const first = !this.#done.has(id);
    this.#done.add(id);
    return first;
  }
}

function fingerprint(write: Write): string {
  const content = write.op === "delete" ? write.uid : write.body;
  return sha256(JSON.stringify([write.op, write.kind.apiVersion, write.kind.kind, write.at, write.as, content]));
}
