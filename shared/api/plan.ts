import type { PlannedStatus } from "../kube/conditions.ts";
import type { NamespacedName, Obj } from "../kube/objects.ts";
import type { Difference } from "../util/json.ts";
import type { EventSpec, Result, Write } from "./writes.ts";

/** A root's status as a plan gives it. The runtime adds the conditions' times and generations. */
export type StatusOf<T extends Obj> = Omit<Partial<NonNullable<T["status"]>>, "conditions"> & PlannedStatus;

/** What one round of a pass is to do. A pass runs rounds until one changes nothing. */
export interface Plan<T extends Obj = Obj> {
  writes: Write[];
  /** Replaces the stored status after the last round. */
  status?: StatusOf<T>;
  /** Stores the status before the writes, and sends them only if the root has not changed since it was read. */
  statusFirst?: boolean;
  /** Events to record after the last round, if the pass changed something or the root is a singleton. */
  events?: EventSpec[];
  /** When to reconcile again even if nothing changes. */
  wakeAt?: Date;
  /** Says that the root waits for something that gives no event. The runtime looks again, with a backoff. */
  polls?: boolean;
  /**
   * Says that the root's children follow from other objects, which a restore may bring back later. Being Ready then does
   * not end a restored root's wait.
   */
  openEnded?: boolean;
  /** Describes the root's rollout. The runtime keeps the condition `RolledOut` from it, and records each change. */
  rollout?: Rollout;
  /** Gives the writes that store how far the round got. They are sent if time runs out before the next round. */
  checkpoint?(results: Result[]): Write[];
  /** Asks for another round even if this one writes nothing. */
  more?: boolean;
  /** Ends the pass with work left. The broker starts another, with the cause `resume`. */
  resume?: boolean;
  /** Says that a terminating root's clean-up is complete. Its finalizer is removed once the writes are done. */
  finalized?: boolean;
}

/** How a root's rollout stands. It runs from when `isUpdating` is first set until the root is Ready. */
export interface Rollout {
  /** Whether some child is not at the root's revision, or was brought to it in this pass. */
  isUpdating: boolean;
  /** Ends the rollout although the root is not Ready, since all that is left cannot be reached. */
  isComplete?: boolean;
  /** Why the rollout cannot go on, if it cannot. */
  failure?: string;
}

/** A write that a later round will make. `changes` holds no value that may be secret. */
export interface PreviewedWrite extends NamespacedName {
  op: Write["op"];
  apiVersion: string;
  kind: string;
  changes: Difference[];
  /** Why a delete is made. */
  reason?: string;
}

/** What all rounds would do for a root whose first round only prepares the writes that matter. */
export interface Preview {
  /** The body of the answer to a dry run. */
  answer: object;
  writes: PreviewedWrite[];
  warnings: string[];
  /** Is set if time ran out. Pass it as `from` to get the rest. */
  next?: string;
}
