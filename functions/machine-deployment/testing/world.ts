import jsonPatch from "fast-json-patch";
import {
  finishStatus,
  type Guard,
  isRecord,
  isTerminating,
  type Obj,
  sameJson,
  setStatus,
  timestamp,
  type Write,
} from "../../../shared/index.ts";
import { DELETE_ANNOTATION, type Machine, MachineDeployment, type MachineSet } from "../api.ts";
import { boundsOf } from "../deployment/bounds.ts";
import { planDeployment } from "../deployment/plan.ts";
import { REPLICA_FAILURE } from "../machines/status.ts";
import type { NodeState } from "../reads.ts";
import { aDeployment, now } from "./builders.ts";

/** What a pass is about to do. */
export type Step = "read" | "guard" | Write;

const MAX_ROUNDS = 200;

/** One MachineDeployment's objects, for feeding plans their own results. It notes each write that breaks a bound. */
export class World {
  now = now;
  /** Since when each Machine's Node is Ready. */
  readonly readySince = new Map<string, string>();
  readonly violations: string[] = [];
  /** Each object that lull deleted, as it was just before. */
  readonly deleted: Obj[] = [];
  /** Alters each Machine that lull creates, as a webhook would. */
  admit = (machine: Obj) => machine;
  created = 0;
  version = 1;
  readonly #objects = new Map<string, Obj>();

  constructor(spec: object) {
    const { status: _status, ...root } = aDeployment(spec);
    this.#store({ ...root, metadata: { ...root.metadata, annotations: {}, finalizers: [] } });
  }

  /** Stored objects are never changed in place, so a copy can share them. */
  copy() {
    const copy = Object.assign(new World({}), { now: this.now, version: this.version });
    for (const [name, object] of this.#objects) copy.#objects.set(name, object);
    for (const [name, since] of this.readySince) copy.readySince.set(name, since);
    return copy;
  }

  get root() {
    return this.#objects.get("md") as MachineDeployment;
  }

  get sets() {
    return [...this.#objects.values()].filter(({ kind }) => kind === "MachineSet") as MachineSet[];
  }

  get machines() {
    return [...this.#objects.values()].filter(({ kind }) => kind === "Machine") as Machine[];
  }

  get live() {
    return this.machines.filter((machine) => !isTerminating(machine));
  }

  edit(object: Obj, patch: object) {
    this.#store(merged(object, patch));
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
  }

  /** As a delete does to an object with a finalizer. */
  terminate(machine: Machine) {
    this.edit(machine, { metadata: { deletionTimestamp: timestamp(this.now) } });
  }

  forget({ metadata: { name } }: Obj) {
    this.#objects.delete(name);
    this.readySince.delete(name);
  }

  isAvailable(machine: Machine) {
    const since = Date.parse(this.readySince.get(machine.metadata.name) ?? "");
    return !isTerminating(machine) && since + (this.root.spec.minReadySeconds ?? 0) * 1000 <= this.now.getTime();
  }

  /** A pass as the runtime runs it, which pauses before each call. */
  *pass(): Generator<Step> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      yield "read";
      const { root } = this;
      yield "read";
      const { sets } = this;
      yield "read";
      const { machines } = this;
      const nodes = new Map<string, NodeState>(
        [...this.readySince].map(([name, readySince]) => [name, { metadata: { name }, readySince }]),
      );
      const plan = planDeployment({ root, sets, machines, nodes, malformed: new Map(), results: [] }, this.now);
      const status = finishStatus(root, plan.status, this.now, [REPLICA_FAILURE]);
      if (plan.writes.length === 0 && sameJson(status, root.status)) return;

      const stopped = new Set<string | undefined>();
      for (const write of plan.writes.length > 0 ? plan.writes : [setStatus(MachineDeployment, root, status)]) {
        if (stopped.has(write.sequence)) continue;
        if (write.guard) yield "guard";
        const allowed = !write.guard || this.#holds(write.guard, root);
        if (allowed) yield write;
        if (!allowed || !this.#send(write)) stopped.add(write.sequence);
      }
    }
    throw new Error("the pass never comes to rest");
  }

  reconcile() {
    advance(this.pass());
  }

  /** Lets the provider and the clock do their part until nothing changes any more. */
  settle() {
    for (let quiet = 0, turns = 0; quiet < 2; turns++) {
      if (turns > MAX_ROUNDS) throw new Error("it never settles");
      const before = this.version;
      for (const machine of this.machines) isTerminating(machine) ? this.forget(machine) : this.boot(machine);
      this.wait(61);
      this.reconcile();
      quiet = this.version === before ? quiet + 1 : 0;
    }
  }

  #holds({ path, equals, until }: Guard, planned: Obj) {
    const { root } = this;
    const value = path
      .split("/")
      .slice(1)
      .reduce((part, key) => part?.[key], root);
    return value === equals && root.metadata.generation === planned.metadata.generation && !(this.now >= until);
  }

  #send(write: Write) {
    const old = this.#objects.get(write.at.name);
    if (write.op === "create") {
      if (!old) this.#create(write.body);
      return !old;
    }
    if (!old || (write.resourceVersion ?? old.metadata.resourceVersion) !== old.metadata.resourceVersion) return false;
    if (write.op === "delete") this.#delete(old);
    else if (write.op === "status") this.#store({ ...old, status: write.body });
    else if (Array.isArray(write.body)) this.#store(jsonPatch.applyPatch(old, write.body, true, false).newDocument);
    else this.edit(old, write.body);
    return true;
  }

  #create(body: Obj) {
    const { name } = body.metadata;
    if (body.kind !== "Machine") return this.add(body);
    this.add({ ...this.admit(body), status: { nodeRef: { name } } });
    this.created++;
    if (this.machines.length > boundsOf(this.root).ceiling) this.violations.push(`ceiling: created ${name}`);
  }

  #delete(object: Obj) {
    this.deleted.push(object);
    if (object.kind !== "Machine") return this.forget(object);
    const counts = this.isAvailable(object as Machine) && !object.metadata.annotations?.[DELETE_ANNOTATION];
    this.terminate(object as Machine);
    const left = this.machines.filter((machine) => this.isAvailable(machine)).length;
    if (counts && left < boundsOf(this.root).floor) this.violations.push(`floor: deleted ${object.metadata.name}`);
  }

  #store(object: Obj) {
    const old = this.#objects.get(object.metadata.name);
    const generation = (old?.metadata.generation ?? 0) + (sameJson(old?.spec, object.spec) ? 0 : 1);
    const metadata = { ...object.metadata, generation, resourceVersion: `${++this.version}` };
    this.#objects.set(metadata.name, { ...object, metadata });
  }
}

/** Runs a pass for so many steps. Gives the step that it then waits at, or undefined once it has ended. */
export function advance(pass: Generator<Step>, steps = Number.POSITIVE_INFINITY) {
  let next = pass.next();
  for (let taken = 1; taken < steps && !next.done; taken++) next = pass.next();
  return next.value as Step | undefined;
}

function merged(target, patch) {
  if (!isRecord(patch)) return patch;
  const result = { ...(isRecord(target) && target) };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else if (value !== undefined) result[key] = merged(result[key], value);
  }
  return result;
}
