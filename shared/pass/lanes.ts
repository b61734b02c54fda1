import { mapLimit } from "../concurrency.ts";
import { isTerminating, type Obj } from "../kube/objects.ts";
import { sendWrite } from "../kube/writer.ts";
import { isPaused } from "../model/conditions.ts";
import { groupBy, isRecord, sha256 } from "../model/values.ts";
import type { Guard, Result, Write } from "../model/writes.ts";
import type { Client } from "../runtime.ts";
import { recordEvent } from "./record.ts";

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

  constructor(context: WriteContext) {
    this.#context = context;
  }

  async sendAll(root: Obj, writes: Write[]): Promise<WriteReport> {
    const report: WriteReport = { changed: 0, stale: 0, refused: 0, complete: true, cut: false };
    const lanes = [...groupBy(writes, (write) => write.lane).values()];
    await mapLimit(lanes, MAX_LANES, async (lane) => {
      for (const write of lane) {
        report.cut ||= this.#context.isLate();
        if (report.cut || !(await this.#sendInLane(root, write, report))) {
          report.complete = false;
          return;
        }
      }
    });
    return report;
  }

  /** Sends one write, whatever the time. */
  async send(root: Obj, write: Write): Promise<Result & { changed: boolean }> {
    const { client, signal } = this.#context;
    const allowed = !write.guard || holds(write.guard, root, await this.#context.freshRoot());
    const result: Result = allowed ? await sendWrite(client.rest, write, { signal }) : { write, outcome: "stale" };
    this.results.push(result);
    const changed = result.outcome === "done" && this.#isChange(write, result.object);
    if (changed) this.changes++;
    if (changed && write.event) await recordEvent(client, root, write.event);
    return { ...result, changed };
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

function holds({ path, equals, until }: Guard, planned: Obj, fresh: Obj | undefined): boolean {
  if (!fresh || fresh.metadata.uid !== planned.metadata.uid || isTerminating(fresh) || isPaused(fresh)) return false;
  if (fresh.metadata.generation !== planned.metadata.generation) return false;
  if (until && new Date() >= until) return false;
  const steps = path
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return steps.reduce<unknown>((value, step) => (isRecord(value) ? value[step] : undefined), fresh) === equals;
}
