import type { Api } from "./api.ts";
import type { Key, Kind, Manifest, Obj } from "./kube/objects.ts";
import type { Reader } from "./kube/reader.ts";
import type { PlannedStatus } from "./model/conditions.ts";
import type { Difference } from "./model/differences.ts";
import type { Selector } from "./model/selectors.ts";
import type { Note, Result, Write } from "./model/writes.ts";
import type { Setting } from "./settings.ts";
import type { Hooks } from "./telemetry/hooks.ts";

/** A function, declared once. Its CRDs, RBAC, watches, Triggers and webhooks are derived from this. */
export interface FunctionDef {
  name: string;
  roots: Root[];
  members?: Members[];
  /** What it needs beyond reading its roots and writing their status and finalizers. */
  rights?: Right[];
  settings?: Setting<unknown>[];
  admission?: Rule[];
  routes?: Route[];
  hooks?: Hooks;
  /** Custom kinds that it installs, but that are not roots. */
  apis?: Api<unknown>[];
  /** Further objects that belong to its install. */
  manifests?: Manifest[];
  /** The container's memory limit, if 256Mi is too little. */
  memory?: string;
  canary?: Canary;
  replaces?: Upstream;
  /** How many passes may run at once, if 16 is too few: as when they are small, and mostly wait for shared lists. */
  maxPasses?: number;
}

/** The least root that its CRD accepts, of a kind that Knative can watch. `lull doctor --probe` creates it, paused. */
export interface Canary {
  kind: Kind;
  spec: object;
}

/** An operator that a function replaces, as `lull doctor` can tell that it still runs. */
export interface Upstream {
  name: string;
  /** Matches its Deployments' names and its field managers. */
  programs: RegExp;
  /** How to stop it. */
  stop: string;
}

export interface Members {
  kinds: Kind<unknown>[];
  /** Gets a batch from one namespace. The objects may be gone or relabelled by now. */
  toRoots(changed: Key[], read: Reader): Promise<Key[]>;
  /** The least time between two mappings in one namespace, for kinds that never fall quiet. */
  minGapMs?: number;
}

export interface Right {
  kind: Kind<unknown>;
  verbs: string[];
  subresource?: string;
  names?: string[];
  /** A namespace that the install holds. Without it the right is cluster-wide. */
  namespace?: string;
  /** In place of `namespace`: the one that this setting names. */
  namespaceFrom?: Setting<string>;
}

export interface Route {
  /** An express path, such as `/hosts/:node`. */
  path: string;
  /** What the caller's token must be allowed. */
  needs: { verb: string; kind: Kind<unknown> };
  /** The answer as plain text. Undefined is a 404. */
  get(params: Record<string, string>, read: Reader): Promise<string | undefined>;
}

export type Change = "add" | "update" | "delete";

/** Member events that a root needs. Without `namespace` or `on`, it needs them all. */
export interface Interest {
  kind: Kind<unknown>;
  namespace?: string;
  on?: Change[];
}

/** A changed object; `all` from the sweep, an alarm or a person; `resume` from a pass that had work left. */
export type Cause = Key | "all" | "resume";

export interface Pass<O> {
  causes: Cause[];
  /** Every write of this pass so far. */
  results: Result[];
  /** The previous round's observation. */
  last?: O;
  began: Date;
  /** Aborts when the pass's time is up. */
  signal: AbortSignal;
}

export interface Plan<T extends Obj = Obj> {
  writes: Write[];
  /** Replaces the stored status, after the last round. One that must land before a write is itself a write. */
  status?: Omit<Partial<NonNullable<T["status"]>>, "conditions"> & PlannedStatus;
  /** Recorded after the last round, if the pass changed something or the root is fixed. */
  events?: Note[];
  /** When to look again though nothing happens. */
  wakeAt?: Date;
  /** Go round again even if nothing is written. */
  more?: boolean;
  /** Work is left, but this is the last round: the rest goes through the broker, with the cause `resume`. */
  resume?: boolean;
}

/** A number in a root, which kube-state-metrics reports as `lull_<name>`. */
export interface Gauge {
  name: string;
  help: string;
  path: string[];
  /** If the path leads to a map: the label for its keys. */
  keyLabel?: string;
}

export interface RootDef<T extends Obj, O> {
  /** From `defineApi` or `fixed`. */
  kind: Kind<T>;
  /** Sees the stored root only, so that the sweep can ask without a pass. */
  interest?(root: T, read: Reader): Interest[] | Promise<Interest[]>;
  /** Reads, and decides nothing. Read what may be written first, so that no version is newer than the reasons to write. */
  observe(root: T, read: Reader, pass: Pass<O>): Promise<O>;
  /** Decides, and touches nothing. */
  plan(observed: O, now: Date): Plan<T>;
  /** Condition types beyond Ready that leave the status when a plan omits them. */
  conditions?: string[];
  gauges?: Gauge[];
  /** Lands before any other write. With no `finalize`, another controller removes it. */
  finalizer?: string;
  /** False spares a root the finalizer for now, as when its spec is invalid. */
  needsFinalizer?(root: T): boolean;
  /** A replaced operator's finalizers, which leave with lull's own. */
  inheritedFinalizers?: RegExp;
  /** Plans for a terminating root. The finalizer leaves once `release` is set and the writes are done. */
  finalize?(observed: O, now: Date): Plan<T> & { release: boolean };
  /**
   * For a root whose writes to others' objects can land after its finalizer has found nothing to do. A pass that then
   * finds it gone runs `finalize` once more, on just the objects that the pass has changed.
   */
  takesBack?: boolean;
  /** Names another root to run in this one's place. */
  delegate?(root: T): Key | undefined;
  /** Answers a dry run in the runtime's place. */
  preview?(root: T, read: Reader, query: URLSearchParams): Promise<object>;
  /** For `lull plan`, where the first round only prepares the writes that matter. */
  foresee?(root: T, read: Reader): Promise<Foresight>;
}

/** A write that a later round will make. `changes` holds no value that may be secret. */
export interface Foreseen extends Key {
  op: Write["op"];
  apiVersion: string;
  changes: Difference[];
  /** Why a delete is made. */
  reason?: string;
}

export interface Foresight {
  writes: Foreseen[];
  warnings: string[];
}

export type Root = RootDef<Obj, unknown>;

export type Operation = "CREATE" | "UPDATE" | "DELETE";

export interface Verdict {
  /** Each starts with the field's path. Any fault refuses the request. */
  faults: string[];
  warnings?: string[];
}

/** An admission rule. It writes nothing, and is not asked about an update that leaves a custom kind's spec alone. */
export interface Rule<T = Obj> {
  kind: Kind<T>;
  on: Operation[];
  /** Lets requests through while admission is down. */
  failOpen?: boolean;
  /** The rule sees only objects with these labels. */
  selector?: Selector;
  /** What the rule reads. */
  rights?: Right[];
  mutate?(object: T, read: Reader): Promise<T>;
  validate?(change: { object?: T; old?: T }, read: Reader, now: Date): Promise<Verdict>;
}

export function defineFunction(definition: FunctionDef): FunctionDef {
  return definition;
}

/** Checks that a root's parts fit each other, then forgets their types, so that roots of several kinds share a list. */
export function defineRoot<T extends Obj, O>(definition: RootDef<T, O>): Root {
  return definition as Root;
}

export function defineRule<T extends Obj>(rule: Rule<T>): Rule {
  return rule;
}
