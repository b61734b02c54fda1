import { isApi } from "../../../shared/api/crd.ts";
import { type FunctionDef, rootFor, rootKinds } from "../../../shared/api/define.ts";
import { withFeatures } from "../../../shared/api/features.ts";
import { isRoot } from "../../../shared/api/labelled.ts";
import { Settings } from "../../../shared/api/settings.ts";
import { watchGroupsOf } from "../../../shared/api/watches.ts";
import { hasCode } from "../../../shared/kube/errors.ts";
import { Namespace } from "../../../shared/kube/kinds.ts";
import { type Key, type Kind, keyFor, keyOf, keyText, type Obj, uniqueKeys } from "../../../shared/kube/objects.ts";
import { onCode } from "../../../shared/kube/reader.ts";
import { type Client, contextOf } from "../../../shared/reconcile/client.ts";
import { getRoot, listRoots } from "../../../shared/reconcile/stage.ts";
import { createClient } from "../../../shared/server/runtime.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { messageOf } from "../../../shared/util/errors.ts";
import { compareText } from "../../../shared/util/text.ts";
import { groupBy } from "../../../shared/util/values.ts";
import { FUNCTIONS } from "../../registry.ts";
import { type Connection, environmentOf } from "../cluster/connect.ts";
import { noSuchRoot, type Target } from "../cluster/target.ts";
import { Collector } from "./collector.ts";
import { type Entry, isOf } from "./overlay.ts";
import { idlePlan, type RootPlan } from "./root-run.ts";
import { Store } from "./store.ts";
import { noneUnlessDefined, viewOf } from "./view.ts";

/** Holds one plan's state, finds its roots, and connects each function with its own settings. */
export class Planner {
  readonly connection: Connection;
  readonly store = new Store();
  readonly collector: Collector;
  readonly warnings: string[] = [];
  /** A plan for each function whose roots could not be found. */
  readonly failures = new Map<FunctionDef, RootPlan>();
  readonly #clients = new Map<string, Promise<Client>>();
  readonly #used = new Map<FunctionDef, boolean>();

  constructor(connection: Connection) {
    this.connection = connection;
    this.collector = new Collector(connection, this.store);
  }

  async mustFind({ def, key }: Target): Promise<Obj> {
    const { read } = this.connection;
    const root = await getRoot(def, key, viewOf(read, this.store.overlay));
    if (!root && isApi(def.kind) && !(await this.#isServed(def.kind))) await noneUnlessDefined(def.kind, read);
    if (!root) throw noSuchRoot({ def, key });
    return root;
  }

  /** With a namespace, only the roots in it. */
  async everyRoot(namespace: string | undefined): Promise<Target[]> {
    const view = viewOf(this.connection.read, this.store.overlay);
    return this.#eachFunction(async (fn) => {
      const defs = fn.roots.filter(({ kind }) => namespace === undefined || kind.namespaced);
      const lists = await mapLimit(defs, 1, (def) => listRoots(def, view, { namespace, pageSize: 100 }, keyOf));
      return lists.flat();
    });
  }

  /** Finds the roots that changes to these objects would wake. */
  wokenBy(changed: Entry[]): Promise<Target[]> {
    return this.#eachFunction(async (fn) => {
      const seen = changed.filter(({ onlyFor }) => (onlyFor ?? fn.name) === fn.name);
      const keysOf = (kinds: Kind<unknown>[], entries = seen): Key[] =>
        entries.flatMap((entry) =>
          kinds.filter((kind) => isOf(kind, entry.kind)).map((kind) => keyFor(kind, entry.at)),
        );
      const keys = fn.roots.flatMap((def) => {
        const concernsRoot = ({ before, after }: Entry): boolean =>
          !def.kind.selector || [before, after].some((object) => object && isRoot(def, object));
        return keysOf([def.kind], seen.filter(concernsRoot));
      });
      for (const { kind, concerns } of fn.roots)
        for (const root of seen.flatMap(({ before, after }) => [before, after]))
          if (root?.spec && isOf(kind, root)) keys.push(...(concerns?.(root) ?? []));
      const client = await this.clientOf(fn);
      const read = viewOf(client.read, this.store.overlay, fn.name);
      for (const group of watchGroupsOf(fn.roots))
        for (const batch of groupBy(keysOf(group.kinds), ({ namespace }) => namespace).values())
          keys.push(...(await group.toRoots(batch, contextOf({ ...client, read }))));
      return keys;
    });
  }

  /** A function that fails goes into `failures`, and hides no other. With no API server to answer, all fail alike. */
  async #eachFunction(keysOf: (fn: FunctionDef) => Promise<Key[]>): Promise<Target[]> {
    await this.#isServed(Namespace);
    const lists = await mapLimit(FUNCTIONS, 1, async (fn) => {
      try {
        this.#used.set(fn, this.#used.get(fn) ?? (await this.#isUsed(fn)));
        if (!this.#used.get(fn) || this.failures.has(fn)) return [];
        return uniqueKeys(await keysOf(withFeatures(fn, (await this.clientOf(fn)).settings)))
          .sort((a, b) => compareText(keyText(a), keyText(b)))
          .map((key) => ({ fn, def: rootFor(fn, key), key }));
      } catch (error) {
        this.failures.set(fn, {
          ...idlePlan(`the roots of ${fn.name}`, fn.name),
          state: "failed",
          error: messageOf(error),
        });
        return [];
      }
    });
    return lists.flat();
  }

  /** A function that has no kind in the cluster or the files has no singletons either. */
  async #isUsed(fn: FunctionDef): Promise<boolean> {
    if (rootKinds(fn).some(({ selector }) => selector)) return true;
    const apis = rootKinds(fn).filter(isApi);
    const used = await mapLimit(apis, apis.length, async (api) => {
      if (this.store.overlay.of(api).size > 0 || (await this.#isServed(api))) return true;
      await noneUnlessDefined(api, this.connection.read).catch(onCode(403, []));
      return false;
    });
    return used.includes(true);
  }

  async #isServed({ apiVersion, kind }: Kind<unknown>): Promise<boolean> {
    return (await this.connection.read.discover(apiVersion, kind)) !== undefined;
  }

  clientOf(fn: FunctionDef): Promise<Client> {
    const client = this.#clients.get(fn.name) ?? this.#connect(fn);
    this.#clients.set(fn.name, client);
    return client;
  }

  /** Makes a client with the function's settings, and with its field manager for dry runs. */
  async #connect(fn: FunctionDef): Promise<Client> {
    const environment = await environmentOf(fn, this.connection.read).catch((error) => {
      if (!hasCode(error, 403)) throw error;
      this.warnings.push(`you may not read the Knative Service ${fn.name}, so its settings are this shell's`);
      return process.env;
    });
    return createClient(fn, new Settings(environment, fn.settings), this.connection.choice);
  }
}
