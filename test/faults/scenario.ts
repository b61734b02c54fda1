import type { Kind, Obj } from "../../shared/index.ts";
import type { TestCluster } from "../support/cluster.ts";

/** What a user does next. A step with neither `apply`, `remove` nor `act` only waits. */
export interface Step {
  name: string;
  apply?: object[];
  remove?: object[];
  act?(cluster: TestCluster): Promise<unknown>;
  /** How many objects of each kind the scenario has made, once this step has settled. A kind left out has none. */
  leaves: Record<string, number>;
  /** The kinds whose roots do not become Ready. */
  unready?: string[];
  /** Deleting the roots of `apply` and applying it again ends in the same state. */
  repeatable?: boolean;
  /** Only a sweep finishes it. One that meets a fault leaves that to the next. */
  sweeps?: boolean;
  /** The next step ends in the same state if it comes before this one has settled. */
  overtakable?: boolean;
  /** To undo its writes looks like a restore, for which lull rightly waits. So the second controller leaves them. */
  undoingRestores?: boolean;
}

/** The faults that other parties cause. A scenario that narrows its faults still names these. */
export const BY_OTHERS = ["slow", "webhook", "undone", "restored"];

export interface Scenario {
  name: string;
  function: string;
  /** It waits for Kubernetes to delete a namespace, so the sample leaves it out. */
  slow?: boolean;
  /** Made beforehand, since a new namespace restarts the source. */
  namespaces?: string[];
  /** Applied once, before the recording. */
  given?: object[];
  /** The kinds whose objects make up the state. */
  kinds: Kind<unknown>[];
  steps: Step[];
  /** The kinds whose objects may be swapped for a copy, just before a write to them. */
  children?: Kind<unknown>[];
  /** Narrows the writes that faults aim at to these kinds, and the faults to those named. */
  aimAt?: Kind<unknown>[];
  faults?: string[];
  /** Generated text, which is not compared. */
  generated?: RegExp[];
  /** Annotations that tell which way a run went, and are not compared. */
  traces?: string[];
  /** Annotations and keys that hold a generation or a uid, which a restore starts afresh. */
  generations?: string[];
  /** The children of a root that has no identity annotation. During a restore, lull may create or delete them. */
  remade?: Kind<unknown>[];
  /** No event tells of a change to its children, so a fight or a restore needs sweeps. */
  unwatched?: boolean;
  /** How long calls take while the fault `slow` is at its slowest. */
  delaysMs?: { write: number; read: number };
  /** What is compared of an object. */
  view?(object: Obj): Obj;
  /** The kinds of which a create that lands late can leave an object behind: a limit that docs/reliability.md states. */
  leaks?: Kind<unknown>[];
  /** Starts the function's own watcher. It resolves with a way to ask what has been broken. */
  invariants?(cluster: TestCluster, signal: AbortSignal): Promise<() => string[] | Promise<string[]>>;
}
