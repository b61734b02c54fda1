import { rootFor } from "../../../shared/api/define.ts";
import { parseDuration } from "../../../shared/api/settings.ts";
import { keyId, keyText } from "../../../shared/kube/objects.ts";
import { onCode } from "../../../shared/kube/reader.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { summarize } from "../../../shared/util/text.ts";
import { earliest, groupBy, sortedUnique, uniqueBy } from "../../../shared/util/values.ts";
import type { Target } from "../cluster/target.ts";
import { assume } from "./assumptions.ts";
import type { PlannedWrite } from "./diff.ts";
import { byWeight, type NetChange, netChangeFor, netChangesOf } from "./net.ts";
import { type Entry, wholeOf } from "./overlay.ts";
import type { Planner } from "./planner.ts";
import { type RootPlan, RootRun } from "./root-run.ts";
import { viewOf } from "./view.ts";

export interface Simulated {
  roots: RootPlan[];
  objects: NetChange[];
  /** Sentences that say what the plan assumes, or could not find out. */
  unknown: string[];
  /** Is false if time ran out first. */
  atRest: boolean;
}

export const DEFAULT_TIMEOUT = "5m";

const LANES_AT_ONCE = 4;
/** The plan skips a root's wait if that ends within this time of the root's last write. */
const SKIPS_MS = 3_600_000;

/**
 * Runs passes in waves until all is at rest. After each wave Kubernetes and the other controllers act, and every change
 * wakes the roots that an event would.
 */
export class Simulation {
  readonly #planner: Planner;
  readonly #runs = new Map<string, RootRun>();
  readonly #resumed = new Set<RootRun>();
  /** These roots have a preview, which is asked for once the others are at rest. */
  readonly #toPreview = new Set<RootRun>();
  readonly #previewed = new Set<RootRun>();
  readonly #assumed = new Set<string>();

  constructor(planner: Planner) {
    this.#planner = planner;
  }

  /**
   * Plans these roots, or if there are none, those that the overlay wakes. The waves after the first stop after
   * `timeoutMs`.
   */
  async run(chosen: Target[] | undefined, timeoutMs = parseDuration(DEFAULT_TIMEOUT)): Promise<Simulated> {
    const woken = await this.#settle(chosen === undefined);
    let due = await this.#wave([...(chosen ?? []), ...woken]);
    const deadline = Date.now() + timeoutMs;
    while (due.length > 0 && Date.now() < deadline) due = await this.#wave(due);
    if (due.length > 0) await this.#preview();
    return this.#result(due);
  }

  /** Runs a pass of each root, and gives the roots that are due next. */
  async #wave(targets: Target[]): Promise<Target[]> {
    const unique = uniqueBy(targets, ({ key }) => keyId(key));
    const runs = await mapLimit(unique, 1, (target) => this.#runOf(target));
    // Roots that can write to the same objects take turns, so that a plan is the same each time.
    const lanes = groupBy(runs, ({ target: { fn, key } }) => `${fn.name} ${key.namespace}`);
    const again = await mapLimit([...lanes.values()], LANES_AT_ONCE, (lane) =>
      mapLimit(lane, 1, (run) => this.#pass(run)),
    );
    const due = [...again.flat(2), ...(await this.#settle())];
    if (due.length > 0) return due;
    const ringing = this.#skipToAlarm();
    return ringing.length > 0 ? ringing : this.#preview();
  }

  async #runOf(target: Target): Promise<RootRun> {
    const id = keyId(target.key);
    const run = this.#runs.get(id) ?? new RootRun(target, await this.#planner.clientOf(target.fn), this.#planner.store);
    this.#runs.set(id, run);
    return run;
  }

  async #pass(run: RootRun): Promise<Target[]> {
    const { fn } = run.target;
    if (!this.#previewed.has(run)) run.plan.wakeAt = undefined;
    const next = await run.pass(this.#resumed.delete(run));
    switch (next.is) {
      case "rest":
        return [];
      case "again":
        this.#resumed.add(run);
        return [run.target];
      case "delegate":
        return [{ fn, def: rootFor(fn, next.to), key: next.to }];
      case "preview":
        if (!this.#previewed.has(run)) this.#toPreview.add(run);
        return [];
    }
  }

  /** Lets the others act on what has changed, and gives the roots that all this wakes. */
  async #settle(wakes = true): Promise<Target[]> {
    const { store, collector } = this.#planner;
    const written = store.overlay.takeChanged();
    if (written.length === 0) return [];
    for (const sentence of assume(written, store)) this.#assumed.add(sentence);
    await collector.collect();
    const changed: Entry[] = [...new Set([...written, ...store.overlay.takeChanged()])];
    return this.#planner.wokenBy(wakes ? changed : changed.filter(({ deletion }) => deletion));
  }

  #skipToAlarm(): Target[] {
    const waiting = [...this.#runs.values()].filter(
      (run) => !this.#previewed.has(run) && Number(run.plan.wakeAt) - Number(run.wroteAt) <= SKIPS_MS,
    );
    const time = earliest(waiting.map(({ plan }) => plan.wakeAt));
    if (time) this.#planner.store.skipTo(time);
    return waiting.filter(({ plan }) => Number(plan.wakeAt) <= Number(time)).map(({ target }) => target);
  }

  /** Asks for the previews that are due. Of their writes only the deletes can be stored, and wake other roots. */
  async #preview(): Promise<Target[]> {
    const runs = [...this.#toPreview];
    this.#toPreview.clear();
    await mapLimit(runs, LANES_AT_ONCE, async (run) => {
      this.#previewed.add(run);
      await run.preview();
      for (const write of run.previewed) if (write.op === "delete") await this.#storeDelete(write);
    });
    return this.#settle();
  }

  /** The user may lack the right to read the object. What it takes along is then not shown. */
  async #storeDelete({ apiVersion, kind: name, reason = "", ...at }: PlannedWrite): Promise<void> {
    const { store, connection } = this.#planner;
    const kind = await connection.read.discover(apiVersion, name);
    const seen =
      kind && (await viewOf(connection.read, store.overlay).get(wholeOf(kind), at).catch(onCode(403, undefined)));
    if (kind && seen) store.delete(kind, seen, { reason });
  }

  #result(unfinished: Target[]): Simulated {
    const { store, collector } = this.#planner;
    const runs = [...this.#runs.values()];
    const previewed = runs.flatMap(({ previewed, plan }) => previewed.map((write) => netChangeFor(write, plan.root)));
    const stored = store.overlay.entries.flatMap(netChangesOf);
    const deleted = new Set(
      [...stored, ...previewed].flatMap((each) => (each.effect === "delete" ? keyText(each) : [])),
    );
    const objects = uniqueBy([...stored, ...previewed], (each) => `${each.effect} ${each.apiVersion} ${keyText(each)}`)
      .filter((each) => each.effect !== "change" || !deleted.has(keyText(each)))
      .sort(byWeight);

    const [why] = [...store.unchecked.values()].filter(Boolean);
    const named = (names: Iterable<string>): string => summarize(sortedUnique(names), ", ");
    const unknown = [
      unfinished.length > 0 &&
        `Time ran out before all was at rest. More follows for ${named(unfinished.map(({ key }) => keyText(key)))}.`,
      ...sortedUnique(this.#assumed),
      previewed.length > 0 &&
        "It assumes that each chart's hooks and workloads succeed. No other root sees a chart's new objects.",
      ...collector.unknown,
      store.unchecked.size > 0 &&
        `The API server did not let you try the writes to ${named(store.unchecked.keys())}, so they lack its defaults and its verdict${why ? `: ${why}` : "."}`,
    ].flatMap((each) => each || []);
    return { roots: runs.map(({ plan }) => plan), objects, unknown, atRest: unfinished.length === 0 };
  }
}
