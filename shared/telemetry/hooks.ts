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

/** Called around every pass. Logging, metrics and tracing are built on these. */
export interface Hooks {
  beforeReconcile?(key: Key, info: PassInfo): void;
  afterReconcile?(key: Key, error: unknown, summary: PassSummary): void;
}
