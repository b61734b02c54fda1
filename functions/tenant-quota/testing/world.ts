import jsonPatch from "fast-json-patch";
import { isRecord, type NamespacedName, type Obj, type Reader, sameJson, type Write } from "../../../shared/index.ts";
import { tenantQuota } from "../index.ts";
import { now } from "./builders.ts";

function merged(stored: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const base = isRecord(stored) ? stored : {};
  const entries = Object.entries({ ...base, ...patch }).filter(([, value]) => value !== null);
  return Object.fromEntries(entries.map(([key, value]) => [key, key in patch ? merged(base[key], value) : value]));
}

/** The function's selectors are all one `key=value`. */
function selects(selector: string | undefined, valueAt: (key: string) => unknown): boolean {
  const [key, value] = selector?.split("=") ?? [];
  return !key || valueAt(key) === value;
}

/** Objects in memory, on which each root's real `observe` and `plan` run. It has no races and no garbage collector. */
export class World {
  objects = [];
  /** All that a plan has deleted, as `Kind namespace/name`. */
  deleted: string[] = [];
  #uids = 0;

  readonly #read = {
    find: async ({ kind }, at) => this.find(kind, at),
    list: async ({ kind }, { namespace, labels, fields } = {}, pick = (each) => each) =>
      this.objects
        .filter((each) => each.kind === kind && (!namespace || each.metadata.namespace === namespace))
        .filter((each) => selects(labels, (key) => each.metadata.labels?.[key]))
        .filter((each) => selects(fields, (path) => path.split(".").reduce((value, key) => value?.[key], each)))
        .flatMap((each) => pick(each) ?? []),
    setting: ({ parse, fallback }) => parse(fallback),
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
    const next = Array.isArray(json) ? jsonPatch.applyPatch(old, json, false, false).newDocument : merged(old, json);
    const generation = old.metadata.generation + (sameJson(old.spec, next.spec) ? 0 : 1);
    this.objects[this.objects.indexOf(old)] = { ...next, metadata: { ...next.metadata, generation } };
  }

  /** Runs rounds of all roots, in an order that `random` picks, until none writes. */
  async settle(random: () => number): Promise<void> {
    for (let round = 0; round < 30; round++) {
      const before = JSON.stringify(this.objects);
      const jobs = tenantQuota.roots.flatMap((def) =>
        this.objects
          .filter(({ kind }) => kind === def.kind.kind)
          .map(({ metadata }) => ({ def, metadata, turn: random() })),
      );
      for (const { def, metadata } of jobs.sort((a, b) => a.turn - b.turn)) {
        const observed = await def.observe(this.find(def.kind.kind, metadata), this.#read, { results: [] });
        const { writes, status } = def.plan(observed, now);
        for (const write of writes) this.#send(write);
        // As in a pass, the status is stored only by a round that writes nothing.
        if (writes.length === 0) this.patch(def.kind.kind, metadata, [{ op: "add", path: "/status", value: status }]);
      }
      if (JSON.stringify(this.objects) === before) return;
    }
    throw new Error("the plans never stop writing");
  }

  #send(write: Write): void {
    const { kind, at } = write;
    if (write.op === "create") this.add(write.body);
    else if (write.op !== "delete") this.patch(kind.kind, at, write.body);
    else {
      this.objects = this.objects.filter(({ metadata }) => metadata.uid !== write.uid);
      this.deleted.push(`${kind.kind} ${at.namespace ?? ""}/${at.name}`);
    }
  }
}
