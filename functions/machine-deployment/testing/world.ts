import { setImmediate } from "node:timers/promises";
import jsonPatch from "fast-json-patch";
import type { EventSpec, Result, Write } from "lull";
import { isTerminating, type Kind, keyOf, Node, type Obj, sameKind } from "lull/kinds";
import { Settings } from "lull/schema";
import { rootFor } from "../../../shared/api/define.ts";
import { lackIn } from "../../../shared/reconcile/answers.ts";
import { contextOf } from "../../../shared/reconcile/client.ts";
import { Pass } from "../../../shared/reconcile/loop.ts";
import { Unavailable } from "../../../shared/util/errors.ts";
import { mergePatch } from "../../../shared/util/json.ts";
import { sameJson, timestamp } from "../../../shared/util/values.ts";
import { DELETE_ANNOTATION, Machine, type MachineDeployment, MachineSet, UNHEALTHY_AFTER } from "../api.ts";
import { strategyOf } from "../deployment/strategy.ts";
import { machineDeployment } from "../index.ts";
import { aDeployment, now } from "./builders.ts";

/** A call that a pass is about to make: a read of its root, a list of sets or Machines, or a write. */
export type ApiStep = "root" | "list" | Write;

/** Resolves when the call may go ahead. */
type Gate = (step: ApiStep) => Promise<void> | void;

const MAX_TURNS = 200;
const MAX_CALLS = 2000;

/** A model API server with one MachineDeployment, for running real passes. It notes each write that breaks a bound. */
export class World {
  now = now;
  /** The time since which each Machine's Node is Ready. */
  readonly readySince = new Map<string, string>();
  /** The same for the Nodes that have failed. A Machine that is in neither map has lost its Node, or has none yet. */
  readonly unreadySince = new Map<string, string>();
  readonly violations: string[] = [];
  /** Each object that lull deleted, as it was just before. */
  readonly deleted: Obj[] = [];
  /** Alters each Machine that lull creates, as a webhook would. */
  admit = (machine: Obj) => machine;
  readonly events: EventSpec[] = [];
  settings = {};
  created = 0;
  replaced = 0;
  version = 1;
  readonly #objects = new Map<string, Obj>();
  readonly #streaks = new Map();

  constructor(spec: object, annotations = {}) {
    const { status: _status, ...root } = aDeployment(spec);
    this.#store({ ...root, metadata: { ...root.metadata, annotations, finalizers: [] } });
  }

  /** Stored objects are never changed in place, so a copy can share them. */
  copy() {
    const copy = Object.assign(new World({}), { now: this.now, version: this.version });
    for (const [name, object] of this.#objects) copy.#objects.set(name, object);
    for (const [name, since] of this.readySince) copy.readySince.set(name, since);
    for (const [name, since] of this.unreadySince) copy.unreadySince.set(name, since);
    return copy;
  }

  get root() {
    return this.#objects.get("md") as MachineDeployment;
  }

  get sets() {
    return [...this.#objects.values()].filter((each) => sameKind(each, MachineSet)) as MachineSet[];
  }

  get machines() {
    return [...this.#objects.values()].filter((each) => sameKind(each, Machine)) as Machine[];
  }

  get live() {
    return this.machines.filter((machine) => !isTerminating(machine));
  }

  edit(object: Obj, patch: object) {
    this.#store(mergePatch(object, patch) as Obj);
  }

  /** Stores an object that someone else creates. */
  add(object: Obj) {
    const metadata = { ...object.metadata, uid: `uid-${this.version}`, creationTimestamp: timestamp(this.now) };
    this.#store({ ...object, metadata });
  }

  wait(seconds: number) {
    this.now = new Date(this.now.getTime() + seconds * 1000);
  }

  boot({ metadata: { name } }: Machine) {
    if (!this.readySince.has(name)) this.readySince.set(name, timestamp(this.now));
    this.unreadySince.delete(name);
  }

  fail({ metadata: { name } }: Machine) {
    if (this.readySince.delete(name)) this.unreadySince.set(name, timestamp(this.now));
  }

  /** Deletes a Machine that has a finalizer, so that it stays until `forget`. */
  terminate(machine: Machine) {
    this.edit(machine, { metadata: { deletionTimestamp: timestamp(this.now) } });
  }

  forget({ metadata: { name } }: Obj) {
    this.#objects.delete(name);
    this.readySince.delete(name);
    this.unreadySince.delete(name);
  }

  isAvailable(machine: Machine) {
    const since = Date.parse(this.readySince.get(machine.metadata.name) ?? "");
    return !isTerminating(machine) && since + (this.root.spec.minReadySeconds ?? 0) * 1000 <= this.now.getTime();
  }

  /** Gives a pass that makes its calls only when the test lets it. */
  pass() {
    return new SteppedPass((gate) => this.#run(gate));
  }

  reconcile() {
    return this.#run(() => {});
  }

  /** Lets the provider and the clock do their part until nothing changes any more. */
  async settle() {
    for (let quiet = 0, turns = 0; quiet < 2; turns++) {
      if (turns > MAX_TURNS) throw new Error("it never settles");
      const before = this.version;
      for (const machine of this.machines) isTerminating(machine) ? this.forget(machine) : this.boot(machine);
      this.wait(61);
      await this.reconcile();
      quiet = this.version === before ? quiet + 1 : 0;
    }
  }

  /** Runs the runtime's own pass. Nodes are read without a stop, right after the Machines. */
  #run(gate: Gate) {
    let calls = 0;
    const call = async <T>(step: ApiStep, answer: () => T) => {
      if (++calls > MAX_CALLS) throw new Error("the pass never comes to rest");
      await gate(step);
      return answer();
    };
    const read = {
      get: async (kind: Kind, { name }) => (sameKind(kind, Node) ? this.#node(name) : call("root", () => this.root)),
      list: async (kind: Kind, _query, pick) =>
        sameKind(kind, Node)
          ? [...this.readySince.keys(), ...this.unreadySince.keys()].map((name) => pick(this.#node(name)))
          : call("list", () => (sameKind(kind, Machine) ? this.machines : this.sets).map(pick)),
    };
    const item = { key: keyOf(this.root), causes: [] };
    return new Pass(rootFor(machineDeployment, item.key), item, {
      ctx: { ...contextOf({ read, settings: new Settings(this.settings) }), results: [], now: () => this.now },
      send: (write) => call(write, () => this.#send(write)),
      manager: "lull",
      streaks: this.#streaks,
      record: async (_root, event) => void this.events.push(event),
      setAlarm: async () => false,
      widenFilter: async () => 0,
      sleep: async () => {},
    }).run();
  }

  #node(name: string) {
    const lastTransitionTime = this.readySince.get(name) ?? this.unreadySince.get(name);
    const conditions = [{ type: "Ready", status: this.readySince.has(name) ? "True" : "False", lastTransitionTime }];
    return lastTransitionTime && { metadata: { name }, status: { conditions } };
  }

  #send(write: Write): Result {
    const old = this.#objects.get(write.at.name);
    const isCurrent = write.op === "create" ? !old : old && write.resourceVersion === old.metadata.resourceVersion;
    if (!isCurrent) return { write, outcome: "stale" };
    if (write.op === "create") this.#create(write.body);
    else if (write.op === "delete") this.#delete(old, write.reason);
    else if (write.op === "status") this.#store({ ...old, status: write.body });
    else if (Array.isArray(write.body)) this.#store(jsonPatch.applyPatch(old, write.body, true, false).newDocument);
    else this.edit(old, write.body);
    const object = this.#objects.get(write.at.name);
    return { write, outcome: "done", object, lacks: object && lackIn(write, object) };
  }

  #create(body: Obj) {
    const { name } = body.metadata;
    if (!sameKind(body, Machine)) return this.add(body);
    this.add({ ...this.admit(body), status: { nodeRef: { name } } });
    this.created++;
    if (this.machines.length > strategyOf(this.root).ceiling) this.violations.push(`ceiling: created ${name}`);
    const isOld = body.spec.versions.kubelet !== this.root.spec.template.spec.versions.kubelet;
    if (isOld && !this.root.spec.paused) this.violations.push(`old template: created ${name}`);
  }

  /** Checks the replacement of a dead Machine, under the default of max-unhealthy. */
  #checkReplacement({ metadata: { name } }: Obj) {
    const unready = this.live.filter(({ metadata }) => !this.readySince.has(metadata.name));
    const faults = {
      "its Node is Ready": this.readySince.has(name),
      "another Machine terminates": this.machines.some(isTerminating),
      "too many are not ready": unready.length > Math.max(1, 0.4 * this.root.spec.replicas),
      "the pool is paused": this.root.spec.paused,
    };
    for (const [fault, isSo] of Object.entries(faults))
      if (isSo) this.violations.push(`replaced ${name}, but ${fault}`);
  }

  #delete(object: Obj, reason: string) {
    this.deleted.push(object);
    if (!sameKind(object, Machine)) return this.forget(object);
    if (reason.includes(UNHEALTHY_AFTER)) {
      this.replaced++;
      this.#checkReplacement(object);
    }
    const counts = this.isAvailable(object as Machine) && !object.metadata.annotations?.[DELETE_ANNOTATION];
    this.terminate(object as Machine);
    const left = this.machines.filter((machine) => this.isAvailable(machine)).length;
    if (counts && left < strategyOf(this.root).floor) this.violations.push(`floor: deleted ${object.metadata.name}`);
  }

  #store(object: Obj) {
    const old = this.#objects.get(object.metadata.name);
    const generation = (old?.metadata.generation ?? 0) + (sameJson(old?.spec, object.spec) ? 0 : 1);
    const metadata = { ...object.metadata, generation, resourceVersion: `${++this.version}` };
    this.#objects.set(metadata.name, { ...object, metadata });
  }
}

/** A pass that stops before each call. One that the test does not advance again has died. */
class SteppedPass {
  readonly #run: (gate: Gate) => Promise<unknown>;
  readonly #waiting: { step: ApiStep; go: () => void }[] = [];
  #running: Promise<unknown> | undefined;
  #ended = false;
  #failure: unknown;

  constructor(run: (gate: Gate) => Promise<unknown>) {
    this.#run = run;
  }

  /** Runs for so many steps. Gives the call that the pass then waits at, or undefined once it has ended. */
  async advance(steps = Number.POSITIVE_INFINITY) {
    for (let taken = 0; taken < steps && !this.#ended; taken++) {
      this.#waiting.shift()?.go();
      this.#running ??= this.#start();
      do await setImmediate();
      while (!this.#ended && this.#waiting.length === 0);
    }
    // A pass that stalled past its deadline gives up, and leaves its work to the next one.
    if (this.#failure && !(this.#failure instanceof Unavailable)) throw this.#failure;
    return this.#waiting[0]?.step;
  }

  async #start() {
    try {
      await this.#run((step) => new Promise((go) => this.#waiting.push({ step, go })));
    } catch (error) {
      this.#failure = error;
    }
    this.#ended = true;
  }
}
