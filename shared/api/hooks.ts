import type { Key } from "../kube/objects.ts";

export interface PassInfo {
  /** Ids of the first few events that the pass serves. */
  events: string[];
}

export interface PassSummary extends PassInfo {
  seconds: number;
  /** Absent if the pass failed. */
  outcome?: string;
  /** Writes that changed something, the status included. */
  changes: number;
  /** The reason of the root's Ready condition. */
  reason?: string;
}

/** The runtime calls these around every pass. Its own logs and metrics are built on them. */
export interface ReconcileHooks {
  beforeReconcile?(key: Key, info: PassInfo): void;
  afterReconcile?(key: Key, error: unknown, summary: PassSummary): void;
}
