import type { Logger } from "pino";
import type { ClusterAccess } from "../kube/kubeconfig/access.ts";
import type { Key } from "../kube/objects.ts";
import type { Reader } from "../kube/reader.ts";
import type { Plan } from "./plan.ts";
import type { Settings } from "./settings.ts";
import type { Result, Write } from "./writes.ts";

/** What the runtime gives to each of a function's callbacks that may read. */
export interface Context {
  read: Reader;
  settings: Settings;
  log: Logger;
  /**
   * Calls `make` once for each name, and gives later callers the same value. A context lasts for one pass, one batch
   * of events or one request, so the watches that map a batch can share a read this way.
   */
  once<V>(name: string, make: () => V): V;
}

/**
 * Why a pass runs. It is an object that changed; or `all`, from the sweep, an alarm or a person; or `resume`, from a
 * pass that had work left.
 */
export type Cause = Key | "all" | "resume";

/** The time that a pass has for slow work, such as running a program. Both times are in epoch milliseconds. */
export interface Deadline {
  startBy: number;
  endBy: number;
}

/** What `observe` is given. */
export interface ObserveContext<O = unknown, P = Plan> extends Context {
  causes: Cause[];
  deadline: Deadline;
  /** How each write of this pass has ended so far. */
  results: Result[];
  /** What the last round of this pass observed and planned. */
  previous?: { observed: O; plan: P };
  /**
   * Counts memory that `observe` keeps beside its reads, such as a render. If other passes have taken the room, it
   * throws, and the runtime starts the pass again by itself.
   */
  keep(bytes: number): void;
  /** Sends a write with `dryRun=All`. */
  dryRun(write: Write): Promise<Result>;
  /** Says how another program reaches the cluster with the function's own credentials. */
  cluster(): ClusterAccess;
}

/** What `plan` is given. */
export interface PlanContext {
  now: Date;
  /** How each write of this pass has ended so far. */
  results: Result[];
}
