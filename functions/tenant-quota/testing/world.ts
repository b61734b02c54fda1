import jsonPatch from "fast-json-patch";
import type { Reader, Result, Write } from "lull";
import { type Key, keyOf, matches, type NamespacedName, type Obj } from "lull/kinds";
import type { Root } from "../../../shared/api/root.ts";
import { contextOf } from "../../../shared/reconcile/client.ts";
import { Pass } from "../../../shared/reconcile/loop.ts";
import { mergePatch } from "../../../shared/util/json.ts";
import { sameJson } from "../../../shared/util/values.ts";
import { tenantQuota } from "../index.ts";
import { now, settings } from "./builders.ts";

/** Applies a field selector. The function's are all one `path=value`. */
function hasField(object: Obj, selector: string | undefined): boolean {
  const [path, value] = selector?.split("=") ?? [];
  return !path || path.split(".").reduce((parent, key) => parent?.[key], object) === value;
}

/** Keeps objects in memory, and runs real passes on them. It has no races and no garbage collector. */
export class World {
  objects = [];
  /** Lists all that a pass has deleted, as `Kind namespace/name`. */
  deleted: string[] = [];
  /** Holds what the objects in each namespace use. */
  use = new Map<string, Record<string, string>>();
  #uids = 0;

  readonly #read = {
    get: async ({ kind }, at) => this.find(kind, at),
    list: async ({ kind }, { namespace, labels = {}, fields } = {}, pick = (each) => each) =>
      this.objects
        .filter((each) => each.kind === kind && (!namespace || each.metadata.namespace === namespace))
        .filter((each) => matches(labels, each.metadata.labels) && hasField(each, fields))
        .flatMap((each) => pick(each) ?? []),
  } as Reader;

  find(kind: string, { namespace, name }: NamespacedName) {
    return this.objects.find(
      (each) => each.kind === kind && each.metadata.name === name && each.metadata.namespace === namespace,
    );
  }

  add(object: Obj): void {
    const identity = { uid: `uid-${++this.#uids}`, resourceVersion: "1", generation: 1 };
    this.objects.push(JSON.parse(JSON.stringify({ ...object, metadata: { ...object.metadata, ...identity } })));
  }

  /** Applies a merge patch, or a JSON Patch if `body` is an array. */
  patch(kind: string, at: NamespacedName, body: object): void {
    const old = this.find(kind, at);
    const json = JSON.parse(JSON.stringify(body));
    const next = Array.isArray(json)
      ? jsonPatch.applyPatch(old, json, false, false).newDocument
      : mergePatch(old, json);
    const generation = old.metadata.generation + (sameJson(old.spec, next.spec) ? 0 : 1);
    const resourceVersion = String(Number(old.metadata.resourceVersion) + (sameJson(old, next) ? 0 : 1));
    this.objects[this.objects.indexOf(old)] = { ...next, metadata: { ...next.metadata, generation, resourceVersion } };
  }

  /** Updates a ResourceQuota's status, as Kubernetes' quota controller does. */
  count(at: NamespacedName): void {
    const hard = this.find("ResourceQuota", at)?.spec.hard;
    if (!hard) return;
    const used = Object.fromEntries(Object.keys(hard).map((key) => [key, this.use.get(at.namespace)?.[key] ?? "0"]));
    this.patch("ResourceQuota", at, [{ op: "add", path: "/status", value: { hard, used } }]);
  }

  /** Lists what can run next: a pass of each root, and a count of each ResourceQuota. */
  jobs(): (() => unknown)[] {
    const keysOf = (wanted: string) => this.objects.filter(({ kind }) => kind === wanted).map(keyOf);
    return [
      ...tenantQuota.roots.flatMap((def) => keysOf(def.kind.kind).map((key) => () => this.#pass(def, key))),
      ...keysOf("ResourceQuota").map((key) => () => this.count(key)),
    ];
  }

  /** Runs every job, in an order that `random` picks, until none writes. */
  async settle(random: () => number): Promise<void> {
    for (let round = 0; round < 30; round++) {
      const before = JSON.stringify(this.objects);
      const jobs = this.jobs().map((run) => ({ run, turn: random() }));
      for (const { run } of jobs.sort((a, b) => a.turn - b.turn)) await run();
      if (JSON.stringify(this.objects) === before) return;
    }
    throw new Error("the plans never stop writing");
  }

  #pass(def: Root, key: Key) {
    const io = {
      ctx: { ...contextOf({ read: this.#read, settings }), results: [], now: () => now },
      send: async (write) => this.#send(write),
      manager: "lull",
      // No time passes here, so a slip that is made again would count as a fight.
      streaks: new Map(),
      record: async () => {},
      setAlarm: async () => false,
      widenFilter: async () => 0,
      sleep: async () => {},
    };
    return new Pass(def, { key, causes: ["all"] }, io).run();
  }

  #send(write: Write): Result {
    const { kind, at } = write;
    if (write.op === "create") this.add(write.body);
    else if (write.op === "status") this.patch(kind.kind, at, [{ op: "add", path: "/status", value: write.body }]);
    else if (write.op !== "delete") this.patch(kind.kind, at, write.body);
    else {
      this.objects = this.objects.filter(({ metadata }) => metadata.uid !== write.uid);
      this.deleted.push(`${kind.kind} ${at.namespace ?? ""}/${at.name}`);
    }
    return { write, outcome: "done", object: this.find(kind.kind, at) };
  }
}
