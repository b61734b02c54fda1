import { isApi, isSingleton } from "../../../shared/api/crd.ts";
import { type FunctionDef, rootFor, rootKinds } from "../../../shared/api/define.ts";
import { withFeatures } from "../../../shared/api/features.ts";
import type { Preview } from "../../../shared/api/plan.ts";
import type { Root } from "../../../shared/api/root.ts";
import { Settings } from "../../../shared/api/settings.ts";
import { watchGroupsOf } from "../../../shared/api/watches.ts";
import { type EventSpec, setStatus } from "../../../shared/api/writes.ts";
import { type Condition, conditionOf } from "../../../shared/kube/conditions.ts";
import { hasCode } from "../../../shared/kube/errors.ts";
import { Namespace } from "../../../shared/kube/kinds.ts";
import {
  type Key,
  type Kind,
  keyFor,
  keyOf,
  keyText,
  type Obj,
  sameType,
  uniqueKeys,
} from "../../../shared/kube/objects.ts";
import { onCode } from "../../../shared/kube/reader.ts";
import { type Client, contextOf, roundContextOf } from "../../../shared/reconcile/client.ts";
import { planFirstRound, type Round } from "../../../shared/reconcile/round.ts";
import { getRoot, type Stage } from "../../../shared/reconcile/stage.ts";
import { createClient } from "../../../shared/server/runtime.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { messageOf } from "../../../shared/util/errors.ts";
import { compareText } from "../../../shared/util/text.ts";
import { groupBy, sameJson } from "../../../shared/util/values.ts";
import { FUNCTIONS } from "../../registry.ts";
import { type Connection, environmentOf } from "../cluster/connect.ts";
import type { Target } from "../cluster/target.ts";
import { diffOf, type PlannedWrite } from "./diff.ts";
import { isOf, noneUnlessDefined, viewOf } from "./view.ts";

export interface RootPlan {
  root: string;
  function: string;
  state: Exclude<Stage["is"], "delegated"> | "gone" | "failed";
  /** The writes, in the order of the pass. */
  writes: PlannedWrite[];
  /** What Ready would say, on what the first round sees. */
  ready?: Pick<Condition, "status" | "reason" | "message">;
  events: Omit<EventSpec, "on">[];
  wakeAt?: Date;
  warnings: string[];
  error?: string;
}

const DIFFS_AT_ONCE = 8;

/** Runs the functions' own `observe` and `plan` here, on the cluster as it would be with some objects applied. */
export class Planner {
  readonly warnings: string[] = [];
  /** A plan for each function whose roots could not be found. */
  readonly failures: RootPlan[] = [];
  readonly #connection: Connection;
  readonly #applied: Obj[];
  readonly #clients = new Map<string, Promise<Client>>();

  constructor(connection: Connection, applied: Obj[] = []) {
    this.#connection = connection;
    this.#applied = applied;
  }

  async mustFind({ def, key }: Target): Promise<Obj> {
    const { read } = this.#connection;
    const root = await getRoot(def, key, viewOf(read, this.#applied));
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
        isSingleton(kind) ? [keyFor(kind, { name: kind.kind })] : view.list(kind, { namespace, pageSize: 100 }, keyOf),
      );
      return lists.flat();
    });
  }

  /** The roots that changes to these objects would wake. */
  rootsOf(objects: Obj[]): Promise<Target[]> {
    const keysOf = (kinds: Kind<unknown>[]): Key[] =>
      objects.flatMap((object) =>
        kinds.filter((kind) => isOf(kind, object)).map((kind) => keyFor(kind, object.metadata)),
      );
    return this.#eachFunction(async (fn) => {
      const keys = keysOf(rootKinds(fn));
      for (const group of watchGroupsOf(fn.roots))
        for (const batch of groupBy(keysOf(group.kinds), ({ namespace }) => namespace).values())
          keys.push(...(await group.toRoots(batch, contextOf(await this.clientOf(fn)))));
      return keys;
    });
  }

  /** A root that cannot be planned says why, and stops no other. */
  async plan({ fn, def, key }: Target): Promise<RootPlan> {
    const idle = idlePlan(keyText(key), fn);
    try {
      const client = await this.clientOf(fn);
      const ctx = roundContextOf(client);
      const root = await getRoot(def, key, ctx.read);
      if (!root) return { ...idle, state: "gone" };
      const round = await planFirstRound(def, root, ctx);
      const { stage } = round;
      if (stage.is === "delegated") return await this.plan({ fn, def: rootFor(fn, stage.to), key: stage.to });
      return { ...idle, state: stage.is, ...(await describeRound(def, root, round, client)) };
    } catch (error) {
      return { ...idle, state: "failed", error: messageOf(error) };
    }
  }

  /** A function that fails goes into `failures`, and hides no other. With no API server to answer, all fail alike. */
  async #eachFunction(keysOf: (fn: FunctionDef) => Promise<Key[]>): Promise<Target[]> {
    await this.#isServed(Namespace);
    const lists = await mapLimit(FUNCTIONS, 1, async (fn) => {
      try {
        if (!(await this.#isUsed(fn))) return [];
        return uniqueKeys(await keysOf(withFeatures(fn, (await this.clientOf(fn)).settings)))
          .sort((a, b) => compareText(keyText(a), keyText(b)))
          .map((key) => ({ fn, def: rootFor(fn, key), key }));
      } catch (error) {
        this.failures.push({ ...idlePlan(`the roots of ${fn.name}`, fn), state: "failed", error: messageOf(error) });
        return [];
      }
    });
    return lists.flat();
  }

  /** A function that has no kind in the cluster or the files has no singletons either. */
  async #isUsed(fn: FunctionDef): Promise<boolean> {
    const apis = rootKinds(fn).filter(isApi);
    const used = await mapLimit(apis, apis.length, async (api) => {
      if (this.#applied.some((object) => sameType(api, object)) || (await this.#isServed(api))) return true;
      await noneUnlessDefined(api, this.#connection.read).catch(onCode(403, []));
      return false;
    });
    return used.includes(true);
  }

  async #isServed({ apiVersion, kind }: Kind<unknown>): Promise<boolean> {
    return (await this.#connection.read.discover(apiVersion, kind)) !== undefined;
  }

  clientOf(fn: FunctionDef): Promise<Client> {
    const client = this.#clients.get(fn.name) ?? this.#connect(fn);
    this.#clients.set(fn.name, client);
    return client;
  }

  /** Makes a client with the function's settings, and with its field manager for dry runs. */
  async #connect(fn: FunctionDef): Promise<Client> {
    const environment = await environmentOf(fn, this.#connection.read).catch((error) => {
      if (!hasCode(error, 403)) throw error;
      this.warnings.push(`you may not read the Knative Service ${fn.name}, so its settings are this shell's`);
      return process.env;
    });
    const client = createClient(fn, new Settings(environment, fn.settings), this.#connection.choice);
    return { ...client, read: viewOf(client.read, this.#applied) };
  }
}

function idlePlan(root: string, { name }: FunctionDef): Omit<RootPlan, "state"> {
  return { root, function: name, writes: [], events: [], warnings: [] };
}

async function describeRound(def: Root, root: Obj, round: Round, client: Client): Promise<Partial<RootPlan>> {
  const { addFinalizer, statusFirst, writes, removeFinalizer, status, events = [], wakeAt } = round;
  // A pass stores the status of its last round only.
  const isLast = writes.length === 0 && !statusFirst && !removeFinalizer;
  const store = isLast && status && !sameJson(status, root.status) ? setStatus(def.kind, root, status) : undefined;
  const first = [addFinalizer, statusFirst, ...writes, removeFinalizer, store].filter((write) => write !== undefined);
  const shown = await mapLimit(first, DIFFS_AT_ONCE, (write) => diffOf(write, roundContextOf(client)));

  const previews = round.stage.is === "live" ? await previewsOf(def, root, client) : [];
  const named = new Map(shown.map((write) => [keyText(write), write]));
  const later: PlannedWrite[] = [];
  for (const write of previews.flatMap((preview) => preview.writes)) {
    const same = named.get(keyText(write));
    // What the first round only writes, a later one may delete.
    if (same && (write.op !== "delete" || same.op === "delete")) same.changes ??= write.changes;
    else later.push({ ...write, later: true });
  }
  const ready = conditionOf({ ...root, status }, "Ready");
  const recorded = [...writes.flatMap(({ event }) => event ?? []), ...(store || isSingleton(def.kind) ? events : [])];
  return {
    writes: [...shown, ...later],
    ready: ready && { status: ready.status, reason: ready.reason, message: ready.message },
    events: recorded.map(({ type, reason, message }) => ({ type, reason, message })),
    wakeAt,
    warnings: previews.flatMap(({ warnings }) => warnings),
  };
}

/** Asks for a root's preview until it is complete. Each part has as much time as a pass. */
async function previewsOf(def: Root, root: Obj, client: Client, from = ""): Promise<Preview[]> {
  const preview = await def.preview?.(root, roundContextOf(client), from);
  if (preview?.next === undefined) return preview ? [preview] : [];
  if (preview.next === from) throw new Error(`previewing ${from} takes too long`);
  return [preview, ...(await previewsOf(def, root, client, preview.next))];
}
