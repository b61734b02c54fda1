import type { FunctionDef } from "../../shared/api/define.ts";
import type { Kind, Obj } from "../../shared/kube/objects.ts";
import type { TestCluster } from "../cluster.ts";
import type { Cluster } from "../handles.ts";

/** What a user does next. A step with neither `apply`, `remove` nor `act` only waits. */
export interface Step {
  name: string;
  /** Objects to apply. Each must name its namespace, if it has one. */
  apply?: object[];
  /** Objects to delete. */
  remove?: object[];
  act?(cluster: Cluster): Promise<unknown>;
  /** How many objects of each kind the scenario has made, once this step has settled. A kind left out has none. */
  leaves: Record<string, number>;
  /** The kinds whose roots do not become Ready. */
  unready?: string[];
  /** Says that deleting the roots of `apply` and applying it again ends in the same state. */
  repeatable?: boolean;
  /** Says that the next step ends in the same state if it comes before this one has settled. */
  overtakable?: boolean;
  /** Says that only a sweep finishes it. A sweep that meets a fault leaves that to the next. */
  sweeps?: boolean;
}

/** A few steps of a user, for `testFaults` to replay. The last should delete the roots. */
export interface Scenario {
  name: string;
  fn: FunctionDef;
  /** The kinds whose objects make up the state. */
  kinds: Kind<unknown>[];
  steps: Step[];
  /** Namespaces to make beforehand, since a new one restarts the source. */
  namespaces?: string[];
  /** Objects to apply once, before the recording. */
  given?: object[];
  /** The kinds of children, whose objects may be swapped for a copy just before a write to them. */
  children?: Kind<unknown>[];
  /** Narrows the faults to those named. */
  faults?: string[];
  /** Matches generated text, which is not compared. */
  generated?: RegExp[];
  /** Annotations and conditions that tell which way a run went, and are not compared. */
  traces?: string[];
  /** Annotations and keys that hold a generation or a uid, which a restore starts afresh. */
  generations?: string[];
  /** The kinds of children that have no owner reference, so that a create that lands late may leave one behind. */
  leaks?: Kind<unknown>[];
  /** Gives what is compared of an object. */
  view?(object: Obj): Obj;
  /** Starts the scenario's own checks for one run. It resolves with a way to ask what has been broken. */
  invariants?(cluster: Cluster, signal: AbortSignal): Promise<() => string[] | Promise<string[]>>;
}

/** A step of one of lull's own scenarios. */
export interface FullStep extends Step {
  act?(cluster: TestCluster): Promise<unknown>;
  /** To undo its writes looks like a restore, for which lull rightly waits. So the second controller leaves them. */
  undoingRestores?: boolean;
}

/** A scenario with the further means that lull's own need. */
export interface FullScenario extends Scenario {
  steps: FullStep[];
  /** It waits for Kubernetes to delete a namespace, so the sample leaves it out. */
  slow?: boolean;
  /** Narrows the writes that faults aim at to these kinds. */
  aimAt?: Kind<unknown>[];
  /** The children of a root that has no identity annotation. During a restore, lull may create or delete them. */
  remade?: Kind<unknown>[];
  /** No event tells of a change to its children, so a fight or a restore needs sweeps. */
  unwatched?: boolean;
  /** How long calls take while the fault `slow` is at its slowest. */
  delaysMs?: { write: number; read: number };
  /** Gives the invariant that the second controller itself breaks, when it undoes a write to this object. */
  brokenByUndoing?(object: string): string;
  invariants?(cluster: TestCluster, signal: AbortSignal): Promise<() => string[] | Promise<string[]>>;
}

/** The faults that other parties cause. A scenario that narrows its faults still names these. */
export const BY_OTHERS = ["slow", "webhook", "undone", "restored"];
