import {
  notReady,
  type Plan,
  type PlanContext,
  type PlannedCondition,
  ready,
  resolvedRefs,
  runtime,
  type StatusOf,
  util,
} from "lull";
import { byName, includesKind, nameOf, type Obj, sameKind } from "lull/kinds";
import { type Bundle, type Entry, MAX_NOT_READY } from "./api.ts";
import { ALL_KINDS, MEMBER_KINDS } from "./kinds.ts";
import type { Observed } from "./observe.ts";
import { judgeAmong } from "./readiness.ts";
import { type Arrays, MAX_STATUS_BYTES, storedBytes, stubsThatFit } from "./size.ts";
import { heldCondition } from "./takeover.ts";

/** Builds the whole status afresh, so that nothing stale stays. It never writes to a member. */
export function plan({ root, members, unresolved, heldCsrs = [] }: Observed, { now }: PlanContext): Plan<Bundle> {
  const sorted = members.toSorted((a, b) => util.compareText(a.kind, b.kind) || byName(a, b));
  const judge = judgeAmong(members);
  const waiting = sorted.flatMap((member) => {
    const why = judge(member);
    if (!why) return [];
    return {
      kind: member.kind,
      name: nameOf(member),
      reason: util.clip(why.reason, 256),
      message: util.clip(why.message, 256),
    };
  });
  const readyCount = members.length - waiting.length;
  const readiness = heldCondition(root, sorted, heldCsrs) ?? readyCondition(readyCount, members.length);
  const summary = {
    ready: members.length > 0 && waiting.length === 0,
    resourceCount: members.length,
    readyCount,
    notReady: waiting.slice(0, MAX_NOT_READY),
    conditions: [readiness, ...(unresolved ? [resolvedRefs(unresolved)] : [])],
  };

  const others = sorted.filter((member) => !includesKind(ALL_KINDS, member)).map((member) => entryOf(member));
  const arrays = {
    ...arraysOf([...sorted, ...heldCsrs.toSorted(byName)]),
    ...(unresolved && { otherStatuses: others }),
  };
  const bytes = (shown: Arrays, truncated: boolean): number =>
    storedBytes(runtime.finishStatus(root, { ...summary, ...shown, truncated }, now));
  const truncated = bytes(arrays, false) > MAX_STATUS_BYTES;
  const shown = truncated ? stubsThatFit(arrays, (stubs) => bytes(stubs, true)) : arrays;
  return { writes: [], status: { ...summary, ...shown, truncated } };
}

/** Gives the status of a bundle whose selector is invalid, which has no members. */
export function emptyStatus(): Partial<StatusOf<Bundle>> {
  return {
    ready: false,
    resourceCount: 0,
    readyCount: 0,
    notReady: [],
    truncated: false,
    ...arraysOf([]),
    otherStatuses: undefined,
  };
}

function arraysOf(members: Obj[]): Arrays {
  return Object.fromEntries(
    MEMBER_KINDS.map(({ array, kind }) => [
      array,
      members.filter((member) => sameKind(member, kind)).map((member) => entryOf(member, kind.metadataOnly)),
    ]),
  ) as Arrays;
}

function readyCondition(readyCount: number, count: number): PlannedCondition {
  const message = `${readyCount} of ${count} members are ready`;
  if (count === 0) return notReady("NoMembers", message);
  return readyCount < count ? notReady("MembersNotReady", message) : ready(message, "AllReady");
}

function entryOf({ apiVersion, kind, metadata, status }: Obj, holdsData = false): Entry {
  const { annotations: _annotations, ...plain } = metadata;
  return holdsData ? { apiVersion, kind, metadata: plain } : { apiVersion, kind, metadata, status };
}
