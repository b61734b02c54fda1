import {
  byName,
  clip,
  compareText,
  finishStatus,
  notReady,
  type Obj,
  type Plan,
  type PlannedCondition,
  ready,
} from "../../shared/index.ts";
import { type Bundle, type Entry, MAX_NOT_READY } from "./api.ts";
import { MEMBER_KINDS } from "./kinds.ts";
import { faultsOf, type Observed } from "./observe.ts";
import { judgeAmong } from "./readiness.ts";
import { type Arrays, MAX_STATUS_BYTES, storedBytes, stubsThatFit } from "./size.ts";

/** Builds the whole status afresh, so that nothing stale stays. It never writes to a member. */
export function plan({ root, members }: Observed, now: Date): Plan<Bundle> {
  const sorted = members.toSorted((a, b) => compareText(a.kind, b.kind) || byName(a, b));
  const judge = judgeAmong(members);
  const waiting = sorted.flatMap((member) => {
    const wait = judge(member);
    return wait
      ? [
          {
            kind: member.kind,
            name: member.metadata.name,
            reason: clip(wait.reason, 256),
            message: clip(wait.message, 256),
          },
        ]
      : [];
  });
  const readyCount = members.length - waiting.length;
  const summary = {
    ready: members.length > 0 && waiting.length === 0,
    resourceCount: members.length,
    readyCount,
    notReady: waiting.slice(0, MAX_NOT_READY),
    conditions: [readyCondition(faultsOf(root), readyCount, members.length)],
  };

  const arrays = Object.fromEntries(
    MEMBER_KINDS.map(({ array, kind }) => [
      array,
      sorted.filter((member) => member.kind === kind.kind).map((member) => entryOf(member, kind.metadataOnly)),
    ]),
  ) as Arrays;
  const bytes = (shown: Arrays, truncated: boolean): number =>
    storedBytes(finishStatus(root, { ...summary, ...shown, truncated }, now));
  const truncated = bytes(arrays, false) > MAX_STATUS_BYTES;
  const shown = truncated ? stubsThatFit(arrays, (stubs) => bytes(stubs, true)) : arrays;
  return { writes: [], status: { ...summary, ...shown, truncated } };
}

function readyCondition(faults: string[], readyCount: number, count: number): PlannedCondition {
  if (faults.length > 0) return notReady("InvalidSelector", faults.join("; "));
  const message = `${readyCount} of ${count} members are ready`;
  if (count === 0) return notReady("NoMembers", message);
  return readyCount < count ? notReady("MembersNotReady", message) : ready(message, "AllReady");
}

function entryOf({ apiVersion, kind, metadata, status }: Obj, holdsData = false): Entry {
  const { annotations: _annotations, ...plain } = metadata;
  return holdsData ? { apiVersion, kind, metadata: plain } : { apiVersion, kind, metadata, status };
}
