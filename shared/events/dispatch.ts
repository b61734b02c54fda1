import { mapLimit } from "../concurrency.ts";
import type { Cause, Members } from "../define.ts";
import { type Key, keyText, uniqueKeys } from "../kube/objects.ts";
import { forFindingRoots } from "../kube/reader.ts";
import { sumOf } from "../model/values.ts";
import { Failures } from "../pass/failures.ts";
import { type Job, type PassReport, runPass } from "../pass/pass.ts";
import type { Runtime } from "../runtime.ts";
import { burstGapMs, SingleFlight } from "../single-flight.ts";
import { sendJobs } from "./send.ts";

/** What became of a request's roots. */
export interface Tally {
  roots: number;
  /** Writes that changed something. */
  changes: number;
  /** Roots that there was no time for. They went back to the broker together. */
  deferred: number;
  /** Roots that failed among several. Each went back to the broker alone. */
  failed: Key[];
}

interface RunOptions {
  /** When the request's work began. */
  began?: number;
  /** Sends a failed root back to the broker even if it is the only one. */
  sendOnFailure?: boolean;
}

interface Asked<T> {
  item: T;
  events: string[];
}

/** Wrapped, so that the mapping's flight ends before the passes do. */
type Mapped = { passes: Promise<Tally> };

const ROOTS_AT_ONCE = 4;
/** A root started by then can wait out one pass and have its own within the broker's 60 s. */
const STARTING_MS = 8000;
const MAX_LOGGED_EVENTS = 5;

export function sumTallies(tallies: Tally[]): Tally {
  return {
    roots: sumOf(tallies, ({ roots }) => roots),
    changes: sumOf(tallies, ({ changes }) => changes),
    deferred: sumOf(tallies, ({ deferred }) => deferred),
    failed: tallies.flatMap((each) => each.failed),
  };
}

/** Turns hints into passes. Requests share passes and mappings, and each is answered only after its own. */
export class Dispatcher {
  readonly #runtime: Runtime;
  readonly #failures: Failures;
  readonly #passes: SingleFlight<Asked<Job>, PassReport>;
  readonly #mappings: { members: Members; flight: SingleFlight<Asked<Key>, Mapped> }[];

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#failures = new Failures(runtime);
    this.#passes = new SingleFlight((asked) => this.#pass(asked), {
      gapMs: burstGapMs,
      rests: true,
      slots: runtime.slots,
    });
    this.#mappings = (runtime.fn.members ?? []).map((members) => {
      const gapMs = (items: number): number => Math.max(members.minGapMs ?? 0, burstGapMs(items));
      return { members, flight: new SingleFlight((asked) => this.#map(members, asked), { gapMs, rests: true }) };
    });
  }

  /** Runs the changed object if it is a root, and the roots that it is a member of. */
  async changed(key: Key, events: string[]): Promise<Tally> {
    const work = this.#mappings
      .filter(({ members }) => members.kinds.some(({ kind }) => kind === key.kind))
      .map(async ({ flight }) => (await flight.join(key.namespace ?? "", { item: key, events })).passes);
    if (this.#runtime.fn.roots.some(({ kind }) => kind.kind === key.kind))
      work.push(this.runAll([{ key, causes: [key] }], events));
    await Promise.allSettled(work);
    return sumTallies(await Promise.all(work));
  }

  /** A lone root's failure is the request's. Among several, it is sent on alone, so that it holds up no other. */
  async runAll(
    jobs: Job[],
    events: string[],
    { began = Date.now(), sendOnFailure = jobs.length > 1 }: RunOptions = {},
  ): Promise<Tally> {
    const deferred: Job[] = [];
    const failed: Job[] = [];
    let changes = 0;
    await mapLimit(jobs, ROOTS_AT_ONCE, async (job) => {
      if (Date.now() - began > STARTING_MS) return void deferred.push(job);
      try {
        const report = await this.run(job, events);
        changes += report.changes;
      } catch (error) {
        if (!sendOnFailure) throw error;
        failed.push(job);
      }
    });
    await sendJobs(this.#runtime, this.#runtime.fn.name, [deferred, ...failed.map((job) => [job])]);
    return { roots: jobs.length, changes, deferred: deferred.length, failed: failed.map(({ key }) => key) };
  }

  async run(job: Job, events: string[]): Promise<PassReport> {
    const report = await this.#passes.join(keyText(job.key), { item: job, events });
    if (!report.delegate) return report;
    const delegated = await this.#passes.join(keyText(report.delegate), {
      item: { key: report.delegate, causes: job.causes },
      events,
    });
    return { ...delegated, delegate: report.delegate };
  }

  async #map(members: Members, asked: Asked<Key>[]): Promise<Mapped> {
    const began = Date.now();
    const changed = uniqueKeys(asked.map(({ item }) => item));
    const roots = uniqueKeys(await members.toRoots(changed, forFindingRoots(this.#runtime.read)));
    return {
      passes: this.runAll(
        roots.map((key) => ({ key, causes: changed })),
        eventsOf(asked),
        { began },
      ),
    };
  }

  async #pass(asked: [Asked<Job>, ...Asked<Job>[]]): Promise<PassReport> {
    const { hooks, fn, tracer } = this.#runtime;
    const { key } = asked[0].item;
    const job = {
      key,
      causes: uniqueCauses(asked.flatMap(({ item }) => item.causes)),
      alarm: asked.some(({ item }) => item.alarm),
    };
    const events = eventsOf(asked);
    const began = performance.now();
    const after = (error: unknown, { outcome, changes = 0, reason }: Partial<PassReport>): void => {
      const seconds = (performance.now() - began) / 1000;
      for (const each of hooks) each.afterReconcile?.(key, error, { events, seconds, outcome, changes, reason });
    };

    for (const each of hooks) each.beforeReconcile?.(key, { events });
    try {
      const report = await tracer.span(`pass ${key.kind}`, { "lull.root": keyText(key) }, () =>
        runPass(this.#runtime, job),
      );
      if (report.outcome === "continued") await sendJobs(this.#runtime, fn.name, [[{ ...job, causes: ["resume"] }]]);
      this.#failures.forget(key);
      after(undefined, report);
      return report;
    } catch (error) {
      after(error, {});
      await this.#failures.note(key, error);
      throw error;
    }
  }
}

function eventsOf(asked: Asked<unknown>[]): string[] {
  return asked.flatMap(({ events }) => events).slice(0, MAX_LOGGED_EVENTS);
}

function uniqueCauses(causes: Cause[]): Cause[] {
  return [...new Map(causes.map((cause) => [typeof cause === "string" ? cause : keyText(cause), cause])).values()];
}
