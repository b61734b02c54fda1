import type { Obj, Write } from "../../../shared/index.ts";
import type { Failure } from "../failure.ts";
import type { Claimant } from "./marks.ts";
import type { ReleaseRecord } from "./record.ts";
import { type Ref, refId } from "./render.ts";

/** A release's objects as they are in the cluster. */
export interface Ground extends Claimant {
  live: Map<string, Obj>;
}

/** What a release does next. With no writes, it waits: for an event, or with `polls` for an alarm. */
export interface Step {
  /** Stored before any of the writes. */
  record: ReleaseRecord;
  writes?: Write[];
  failure?: Failure;
  polls?: boolean;
  /** Nothing is left to do. */
  done?: boolean;
}

export function liveOf({ live }: Ground, ref: Ref): Obj | undefined {
  return live.get(refId(ref));
}
