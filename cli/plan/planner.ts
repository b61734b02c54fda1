import { isApi, isFixed } from "../../shared/api.ts";
import { mapLimit } from "../../shared/concurrency.ts";
import type { FunctionDef, Root } from "../../shared/define.ts";
import { hasCode, messageOf } from "../../shared/kube/errors.ts";
import { type Key, type Kind, keyOf, keyText, type Obj, uniqueKeys } from "../../shared/kube/objects.ts";
import type { Reader } from "../../shared/kube/reader.ts";
import { type Condition, conditionOf } from "../../shared/model/conditions.ts";
import { compareText, groupBy, sameJson } from "../../shared/model/values.ts";
import { type Note, setStatus } from "../../shared/model/writes.ts";
import { decide, findRoot, type Stage, stageOf } from "../../shared/pass/decide.ts";
import { holdWrite } from "../../shared/pass/finalizer.ts";
import { PASS_MS } from "../../shared/pass/pass.ts";
import { createClient, rootNamed } from "../../shared/runtime.ts";
import { Settings } from "../../shared/settings.ts";
import { type Connection, environmentOf } from "../cluster/connect.ts";
import type { Target } from "../cluster/target.ts";
import { FUNCTIONS } from "../registry.ts";
import { diffOf, type PlannedWrite } from "./diff.ts";
import { noneUnlessDefined, viewOf } from "./view.ts";

export interface RootPlan {
  root: string;
  function: string;
  state: Exclude<Stage["is"], "delegated"> | "gone" | "failed";
  /** In the order of the pass. */
  writes: PlannedWrite[];
  /** What Ready would say, on what the first round sees. */
  ready?: Pick<Condition, "status" | "reason" | "message">;
  events: Omit<Note, "on">[];
  wakeAt?: Date;
  warnings: string[];
  error?: string;
}

const DIFFS_AT_ONCE = 8;

/** Runs the functions' own `observe` and `plan` here, on the cluster as it would be with some objects applied. */
export class Planner {
  readonly warnings: string[] = [];
  readonly #connection: Connection;
  readonly #applied: Obj[];
  readonly #readers = new Map<FunctionDef, Promise<Reader>>();

  constructor(connection: Connection, applied: Obj[] = []) {
    this.#connection = connection;
    this.#applied = applied;
  }

  async mustFind({ def, key }: Target): Promise<Obj> {
    const { read } = this.#connection;
    const root = await findRoot(def, key, viewOf(read, this.#applied));
    if (!root && isApi(def.kind) && !(await this.#isServed(def.kind))) await noneUnlessDefined(def.kind, read);
    if (!root) throw new Error(`there is no ${keyText(key)}`);
    return root;
  }

  /** With a namespace, only the roots in it. */
  async everyRoot(namespace: string | undefined): Promise<Target[]> {
    const view = viewOf(this.#connection.read, this.#applied);
    return this.#eachFunction(async (fn) => {
      const defs = fn.roots.filter(({ kind }) => namespace === undefined || kind.namespaced);
      const lists = await mapLimit(defs, 1, async ({ kind }) =>
        isFixed(kind) ? [{ kind: kind.kind, name: kind.kind }] : view.list(kind, { namespace, pageSize: 100 }, keyOf),
      );
      return lists.flat();
    });
  }

  /** The roots that changes to these objects would wake. */
  rootsOf(objects: Obj[]): Promise<Target[]> {
    const keysOf = (kinds: Kind<unknown>[]): Key[] =>
      objects.filter((object) => kinds.some((kind) => isOf(kind, object))).map(keyOf);
    return this.#eachFunction(async (fn) => {
      const keys = keysOf(fn.roots.map(({ kind }) => kind));
      for (const members of fn.members ?? [])
        for (const batch of groupBy(keysOf(members.kinds), ({ namespace }) => namespace).values())
          keys.push(...(await members.toRoots(batch, await this.readerOf(fn))));
      return keys;
    });
  }

  /** A root that cannot be planned says why, and stops no other. */
  async plan({ fn, def, key }: Target): Promise<RootPlan> {
    const idle = { root: keyText(key), function: fn.name, writes: [], events: [], warnings: [] };
    try {
      const read = await this.readerOf(fn);
      const root = await findRoot(def, key, read);
      if (!root) return { ...idle, state: "gone" };
      const stage = await stageOf(def, root);
      if (stage.is === "delegated") return await this.plan({ fn, def: rootNamed(fn, stage.to.kind), key: stage.to });
      return { ...idle, state: stage.is, ...(await firstRound(def, root, stage, read)) };
    } catch (error) {
      return { ...idle, state: "failed", error: messageOf(error) };
    }
  }

  /** Leaves out a function that has no kind in the cluster or the files, and so has no fixed roots either. */
  async #eachFunction(keysOf: (fn: FunctionDef) => Promise<Key[]>): Promise<Target[]> {
    const lists = await mapLimit(FUNCTIONS, 1, async (fn) => {
      const apis = fn.roots.map(({ kind }) => kind).filter(isApi);
      const used = await mapLimit(apis, apis.length, async (api) => {
        if (this.#applied.some((object) => isOf(api, object)) || (await this.#isServed(api))) return true;
        await noneUnlessDefined(api, this.#connection.read).catch((error) => {
          if (!hasCode(error, 403)) throw error;
        });
        return false;
      });
      const keys = used.includes(true) ? uniqueKeys(await keysOf(fn)) : [];
      return keys
        .sort((a, b) => compareText(keyText(a), keyText(b)))
        .map((key) => ({ fn, def: rootNamed(fn, key.kind), key }));
    });
    return lists.flat();
  }

  async #isServed({ apiVersion, kind }: Kind<unknown>): Promise<boolean> {
    return (await this.#connection.read.discover(apiVersion, kind)) !== undefined;
  }

  readerOf(fn: FunctionDef): Promise<Reader> {
    const reader = this.#readers.get(fn) ?? this.#openReader(fn);
    this.#readers.set(fn, reader);
    return reader;
  }

  /** With the function's settings, and its field manager for rehearsals. */
  async #openReader(fn: FunctionDef): Promise<Reader> {
    const environment = await environmentOf(fn, this.#connection.read).catch((error) => {
      if (!hasCode(error, 403)) throw error;
      this.warnings.push(`you may not read the Knative Service ${fn.name}, so its settings are this shell's`);
      return process.env;
    });
    const { read } = createClient(fn.name, new Settings(environment, fn.settings), this.#connection.choice);
    return viewOf(read, this.#applied);
  }
}

function isOf({ apiVersion, kind }: Kind<unknown>, object: Obj): boolean {
  return object.apiVersion === apiVersion && object.kind === kind;
}

async function firstRound(def: Root, root: Obj, stage: Stage, read: Reader): Promise<Partial<RootPlan>> {
  const hold = stage.is === "live" ? holdWrite(def, root) : undefined;
  const pass = { causes: ["all" as const], results: [], began: new Date(), signal: AbortSignal.timeout(PASS_MS) };
  const { writes, release, status, events = [], wakeAt } = await decide(def, root, stage, read, pass);
  // A pass stores the status of its last round only.
  const isLast = writes.length === 0 && !release;
  const store = isLast && status && !sameJson(status, root.status) ? setStatus(def.kind, root, status) : undefined;
  const first = [hold, ...writes, release, store].filter((write) => write !== undefined);
  const shown = await mapLimit(first, DIFFS_AT_ONCE, (write) => diffOf(write, read));

  const sight = stage.is === "live" ? await def.foresee?.(root, read) : undefined;
  const named = new Map(shown.map((write) => [keyText(write), write]));
  const later: PlannedWrite[] = [];
  for (const write of sight?.writes ?? []) {
    const same = named.get(keyText(write));
    // What the first round only writes, a later one may delete.
    if (same && (write.op !== "delete" || same.op === "delete")) same.changes ??= write.changes;
    else later.push({ ...write, later: true });
  }
  const ready = conditionOf({ ...root, status }, "Ready");
  const notes = [...writes.flatMap(({ event }) => event ?? []), ...(store || isFixed(def.kind) ? events : [])];
  return {
    writes: [...shown, ...later],
    ready: ready && { status: ready.status, reason: ready.reason, message: ready.message },
    events: notes.map(({ type, reason, message }) => ({ type, reason, message })),
    wakeAt,
    warnings: sight?.warnings ?? [],
  };
}
