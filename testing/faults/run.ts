import { setTimeout as sleep } from "node:timers/promises";
import type { Envelope } from "../../cli/dev/knative/broker.ts";
import { PING_EVENT, RECONCILE_EVENT } from "../../shared/api/install.ts";
import { type Obj, placeOf } from "../../shared/kube/objects.ts";
import { sameJson } from "../../shared/util/values.ts";
import type { TestCluster } from "../cluster.ts";
import { type ApiAnswer, type ApiCall, hasLanded, type Interceptor } from "../proxy.ts";
import { isBookkeeping } from "./fault.ts";
import { type Forward, LateWrites } from "./late-writes.ts";
import type { Frozen } from "./replicas.ts";
import type { FullScenario, FullStep } from "./scenario.ts";
import { askForSweep, ringAlarms, type Stage } from "./stage.ts";
import { departures, idOf, objectsOf, rootsAmong, type State, stateOf, unfinished } from "./state.ts";

/** What each step led to, with no fault. */
export type Recording = Map<FullStep, { objects: Obj[]; calls: ApiCall[] }>;

/** Idle for this long and not settled, the function is taken to be waiting for an alarm. */
const RING_AFTER_MS = 400;

/** One run of a scenario: the means that a fault plays its steps with, and the checks that hold for every fault. */
export class Run {
  /** Faults that were injected. */
  hits = 0;
  /** What went wrong within a known limit. */
  readonly excused: string[] = [];
  /** Each tells whether a broken invariant is the fault's own doing. */
  readonly excuses: ((violation: string) => boolean)[] = [];
  readonly cleanUps: (() => Promise<unknown>)[] = [];
  /** Annotations and conditions that are not compared, besides the scenario's own. */
  traces: string[] = [];
  /** These three last until the step ends. */
  interceptor: Interceptor | undefined;
  transit: ((event: Envelope) => number[]) | undefined;
  needsSweeps = false;
  readonly late: LateWrites;
  readonly #broken: string[] = [];
  readonly #held = new Set<{ replica: number; answer: Promise<unknown> }>();
  #busy = 0;

  constructor(
    readonly stage: Stage,
    readonly recording: Recording,
    /** How long an unsettled state may stay as it is. */
    readonly patienceMs: number,
  ) {
    this.late = new LateWrites(stage.cluster, this.#broken);
  }

  get cluster(): TestCluster {
    return this.stage.cluster;
  }

  get scenario(): FullScenario {
    return this.stage.scenario;
  }

  /** Gives each step to `play`, under the invariants. */
  async through(play: (step: FullStep) => Promise<unknown>): Promise<void> {
    const { cluster, scenario, stage } = this;
    const { broker } = cluster.dev;
    const watching = new AbortController();
    const onDeadLetter = (_: string, { attributes }: Envelope) => this.#broken.push(`dead letter ${attributes.type}`);
    cluster.proxy.reset();
    cluster.proxy.intercept((call, forward) => this.#intercept(call, forward));
    broker.on("dead-letter", onDeadLetter);
    broker.transit = (event) => {
      // Only the harness rings alarms and sweeps, or one that happened to be due would hide a fault.
      if (event.attributes.type === PING_EVENT && event.attributes.source !== "test") return [];
      return this.transit?.(event) ?? [0];
    };
    try {
      const violations = await scenario.invariants?.(cluster, watching.signal);
      for (const step of scenario.steps) {
        await play(step).catch((error) => {
          error.message = `in the step "${step.name}": ${[...this.#broken, error.message].join("; ")}`;
          throw error;
        });
      }
      for (const violation of (await violations?.()) ?? []) {
        if (this.excuses.some((excuses) => excuses(violation))) continue;
        const isLate = this.late.creates.some(({ metadata }) => violation.includes(metadata.name));
        (isLate ? this.excused : this.#broken).push(violation);
      }
      if (this.#broken.length > 0) throw new Error(this.#broken.join("; "));
    } finally {
      this.endFaults();
      for (const cleanUp of this.cleanUps) await cleanUp();
      for (const frozen of [...stage.replicas.frozen.values()]) await this.thaw(frozen);
      watching.abort();
      broker.off("dead-letter", onDeadLetter);
      await stage.clear();
    }
  }

  async act({ apply = [], remove = [], act }: FullStep): Promise<void> {
    await this.cluster.apply(apply);
    for (const object of remove as Obj[]) await this.cluster.delete(this.stage.kindOf(object), placeOf(object));
    await act?.(this.cluster);
  }

  /** Plays a step with no fault, up to a state that a further pass of every root leaves as it is. */
  async record(step: FullStep): Promise<void> {
    this.cluster.proxy.calls = [];
    await this.act(step);
    for (;;) {
      const objects = await this.settle(step);
      const calls = [...this.cluster.proxy.calls];
      const state = stateOf(objects, this.scenario);
      const writes = await this.#writesOfAPass(objects);
      if (writes.length === 0 && sameJson(state, stateOf(await this.settle(step), this.scenario)))
        return void this.recording.set(step, { objects, calls });
    }
  }

  /** Plays a step, and checks how it ends. */
  async play(step: FullStep): Promise<void> {
    await this.act(step);
    await this.finish(step);
  }

  /** Waits for the recorded state, and checks that no write follows. */
  async finish(step: FullStep): Promise<void> {
    const objects = await this.settle(step);
    this.endFaults();
    const writes = await this.#writesOfAPass(objects);
    if (writes.length > 0) throw new Error(`it had settled, and then wrote: ${writes.join(", ")}`);
  }

  endFaults(): void {
    this.interceptor = undefined;
    this.transit = undefined;
    this.needsSweeps = false;
  }

  /** Waits until nothing is under way and the state is the recorded one, or else until `early` holds. */
  async settle(step: FullStep, early = () => false): Promise<Obj[]> {
    const { cluster, scenario, stage } = this;
    const compared = { ...scenario, traces: [...(scenario.traces ?? []), ...this.traces] };
    const recorded = this.recording.get(step)?.objects;
    const expected = recorded && stateOf(recorded, compared);
    const deadline = Date.now() + 4 * this.patienceMs;
    let last: State | undefined;
    let [changedAt, rungAt] = [Date.now(), Date.now()];
    for (; !early(); await sleep(Math.min(200, 10 + (Date.now() - changedAt) / 10))) {
      if (Date.now() > deadline) throw new Error(`it never fell quiet: ${this.#lastCalls()}`);
      if (!this.#isIdle()) continue;
      const objects = await objectsOf(cluster, scenario);
      const state = stateOf(objects, compared);
      const lacks = unfinished(stage.madeAmong(objects), step, scenario);
      if (!this.#isIdle()) continue;
      if (lacks.length === 0 && sameJson(state, expected ?? state)) return objects;

      if (!sameJson(state, last)) [last, changedAt] = [state, Date.now()];
      if (Date.now() - changedAt > this.patienceMs)
        throw new Error(`it did not settle: ${[...lacks, ...departures(state, expected ?? state)].join("; ")}`);
      if (Date.now() - Math.max(changedAt, rungAt) < RING_AFTER_MS) continue;
      if (await this.#removeLeaks(objects, expected ?? [])) continue;
      if (this.needsSweeps || step.sweeps) askForSweep(cluster, scenario.fn.name);
      await ringAlarms(cluster, scenario.fn.name);
      rungAt = Date.now();
    }
    return [];
  }

  /** Freezes the process that made this call, just before the call. */
  async freezeAt(call: ApiCall, forward: Forward, onFrozen: (frozen: Frozen) => void): Promise<ApiAnswer | undefined> {
    const before = await this.late.targetOf(call);
    const frozen = this.stage.replicas.freeze();
    onFrozen(frozen);
    return this.#hold(call, frozen, () => this.late.send(call, before, forward));
  }

  async thaw(frozen: Frozen): Promise<void> {
    await frozen.thaw();
    await Promise.all([...this.#held].filter(({ replica }) => replica === frozen.replica).map(({ answer }) => answer));
  }

  async #intercept(call: ApiCall, forward: Forward): Promise<ApiAnswer | undefined> {
    if (call.from !== this.scenario.fn.name) return forward();
    const frozen = this.stage.replicas.frozen.get(call.replica);
    this.#busy++;
    try {
      if (!frozen) return await (this.interceptor?.(call, forward) ?? forward());
      if (frozen.isThawed) return await (frozen.mustRest ? this.late.sendAtRest(call, frozen, forward) : forward());
      const before = await this.late.targetOf(call);
      return await this.#hold(call, frozen, () => this.late.send(call, before, forward));
    } finally {
      this.#busy--;
    }
  }

  #hold(call: ApiCall, frozen: Frozen, send: Forward): Promise<ApiAnswer | undefined> {
    // A write that lands late may leave it something to mend.
    if (call.isWrite && !isBookkeeping(call)) frozen.mustRest = false;
    const held = { replica: call.replica, answer: frozen.thawed.then(send) };
    this.#held.add(held);
    return held.answer.finally(() => this.#held.delete(held));
  }

  #isIdle(): boolean {
    const { broker, sources } = this.cluster.dev;
    return broker.pending === 0 && this.#busy === this.#held.size && sources.isListening();
  }

  async #removeLeaks(objects: Obj[], expected: State): Promise<boolean> {
    const leaks = objects.filter(
      (object) =>
        this.scenario.leaks?.some(({ kind }) => kind === object.kind) &&
        this.late.creates.some(({ metadata }) => metadata.uid === object.metadata.uid) &&
        !object.metadata.deletionTimestamp &&
        !object.metadata.ownerReferences &&
        !expected.some((each) => idOf(each) === idOf(object)),
    );
    for (const object of leaks) {
      this.excused.push(`${idOf(object)} was left behind`);
      await this.cluster.delete(this.stage.kindOf(object), placeOf(object));
    }
    return leaks.length > 0;
  }

  async #writesOfAPass(objects: Obj[]): Promise<string[]> {
    const { cluster, scenario } = this;
    const from = cluster.proxy.calls.length;
    const keys = rootsAmong(objects, scenario);
    // A fault that has just ended may still fail one call.
    await cluster.until("a pass of every root", async () => {
      const answer = await cluster.event(scenario.fn.name, { type: RECONCILE_EVENT }, { keys });
      return ((await answer.json()) as { outcome?: string }).outcome === "done";
    });
    return cluster.proxy.calls
      .slice(from)
      .filter((call) => hasLanded(call) && !isBookkeeping(call))
      .filter((call) => call.from === scenario.fn.name)
      .map(({ method, path }) => `${method} ${path}`);
  }

  #lastCalls(): string {
    const calls = this.cluster.proxy.calls.slice(-8);
    return calls.map(({ method, path, status }) => `${method} ${path} ${status}`).join(", ");
  }
}
