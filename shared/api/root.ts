import type { PlannedCondition } from "../kube/conditions.ts";
import type { Key, Kind, Obj } from "../kube/objects.ts";
import type { Reader } from "../kube/reader.ts";
import type { AdmissionRule, RootAdmission } from "./admission.ts";
import type { ObserveContext, PlanContext } from "./context.ts";
import type { Plan, Preview, StatusOf } from "./plan.ts";
import type { Settings } from "./settings.ts";
import type { Watch } from "./watches.ts";
import type { Refusal } from "./writes.ts";

/** One kind of object that a function reconciles. `T` is the object, `O` what is observed, and `P` the plan. */
export interface RootDef<T extends Obj, O, P extends Plan<T> = Plan<T>> {
  /** A kind from `defineApi`, `labelled` or `singleton`. */
  kind: Kind<T>;
  /**
   * The kinds of the root's children. The function gets the RBAC to manage them, and a change to one reconciles its
   * owner. An entry in `watches` for the same kind replaces that mapping.
   */
  owns?: Kind<unknown>[];
  /** Set this if the root has children, but neither `owns` nor a finalizer. It then waits for them in a restore. */
  hasChildren?: boolean;
  /** Other objects whose changes reconcile the root. */
  watches?: Watch<T>[];
  /** Gives the watches of kinds that a setting names. The function may get and list those kinds. */
  watchesBy?(settings: Settings): Watch<T>[];
  /**
   * Lists what is wrong with a spec, each error starting with the field's path. An invalid root is not observed and
   * gets `Ready=False`, and admission refuses it unless its kind is labelled. A terminating root is finalized even if it is invalid.
   */
  validate?(root: T, settings: Settings): string[];
  /**
   * Reads the cluster, and decides nothing. Read an object that you may write before the objects that decide the write.
   * Its resourceVersion then rejects a stale decision.
   */
  observe(root: T, ctx: ObserveContext<O, P>): Promise<O>;
  /** Decides what to write, and touches nothing. */
  plan(observed: O, ctx: PlanContext): P;
  finalizer?: Finalizer<O, P>;

  /** Changes how the errors of `validate` are reported. */
  invalid?: Invalid<T, O>;
  /**
   * Gives the condition that reports this pass's refused writes, in place of `Ready=False` with the reason
   * `WriteRefused`. Undefined means that the plan reports them. The runtime retries with a backoff either way.
   */
  refused?(refusals: [Refusal, ...Refusal[]]): PlannedCondition | undefined;
  /** Changes the admission rule that is derived from `validate`. With `false` there is none. */
  admission?: RootAdmission<T> | false;
  /** Admission rules for other kinds, which protect this root's work. */
  admissionRules?: AdmissionRule[];
  /** The condition types, beyond Ready, that leave the status when a plan omits them. */
  conditions?: string[];
  /** The reasons of `Ready=False` that mean a wait, beyond `Progressing`. Argo CD shows any other as Degraded. */
  waits?: string[];
  /** A status field that the runtime sets to the time of the last change to the status. */
  lastUpdateField?: string;
  gauges?: Gauge[];
  /** The least spec that the CRD accepts. `lull doctor --probe` creates a paused root with it. */
  canary?: object;
  /** For a kind that Knative cannot watch, names the other roots that a change concerns. Admission wakes them too. */
  concerns?(root: T): Key[];
  /** Lists what `lull doctor` warns of in a root that may well be Ready. It reads with the rights of doctor's user. */
  risks?(root: T, read: Reader): Promise<Risk[]>;
  /** Names another root that is reconciled in this one's place. */
  delegate?(root: T): Key | undefined;
  /** Every root of the same function. `defineFunction` sets this. */
  siblings?: Pick<Root, "kind" | "delegate">[];
  /** Tells a dry run and `lull plan` what later rounds would write. */
  preview?(root: T, ctx: ObserveContext, from: string): Promise<Preview>;
}

/** A root whose types have been checked and then forgotten, so that roots of several kinds can share a list. */
export type Root = RootDef<Obj, unknown>;

/** What happens when a root is deleted, or a labelled one loses its labels. Give `name` and `plan` together. */
export interface Finalizer<O, P> {
  /** The runtime adds this finalizer before any other write. */
  name?: string;
  /** Plans the clean-up of a terminating root, and sets `finalized` when that is complete. */
  plan?(observed: O, ctx: PlanContext): P;
  /** Matches a replaced operator's finalizers, which are removed together with lull's own. */
  inherited?: RegExp;
  /**
   * Set this if a pass's writes to other objects can land after the root has been finalized. A pass that finds its
   * root gone then runs `plan` once more, and sends the writes to the objects that it has changed.
   */
  afterGone?: boolean;
}

export interface Invalid<T extends Obj, O> {
  /** Ready's reason. The default is `InvalidSpec`. */
  reason?: string;
  /** Gives the status fields and conditions to set. All other fields stay as they are stored. */
  status?(root: T, errors: string[]): Partial<StatusOf<T>>;
  /** Plans work that cannot wait for a valid spec. With this, an invalid root is observed too. */
  plan?(observed: O, ctx: PlanContext): Plan<T>;
}

/** Something that works but is unsafe, and what to do about it. */
export interface Risk {
  fault: string;
  cure: string;
}

/** A number in a root, which kube-state-metrics reports as `lull_<name>`. */
export interface Gauge {
  name: string;
  help: string;
  path: string[];
  /** The label for the keys, if the path leads to a map. */
  keyLabel?: string;
}

/** Declares a root. TypeScript checks here that its parts fit each other. */
export function defineRoot<T extends Obj, O, P extends Plan<T> = Plan<T>>(definition: RootDef<T, O, P>): Root {
  return definition as RootDef<T, O, P> & Root;
}
