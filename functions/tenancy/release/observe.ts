import { mapLimit, type Obj, type Reader, type Result, refusalsIn } from "../../../shared/index.ts";
import { applierOf, type ChartMessage, generationOf, type PodStatus } from "../api.ts";
import { asFailure, type Failure } from "../failure.ts";
import type { Renderer } from "../helm/renderer.ts";
import { OutOfTime } from "../helm/run.ts";
import type { Release, ReleaseId } from "../spec.ts";
import { podsOf, workloadsIn } from "../workloads.ts";
import { type Adopter, lapsedClaims } from "./adopters.ts";
import { hooksOf } from "./hooks.ts";
import { leftOver } from "./lifecycle.ts";
import { isOurs } from "./marks.ts";
import { findRecord, type ReleaseRecord, type Stored } from "./record.ts";
import { type Ref, refId, uniqueRefs } from "./render.ts";
import { type Ground, liveOf } from "./step.ts";

/** One release as a round sees it. It is filled in three stages: the record, the render, and the objects. */
export interface SeenRelease extends Ground {
  id: ReleaseId;
  /** Undefined if the spec no longer has it. */
  wanted?: Release;
  /** What the stored status says of it. */
  said?: ChartMessage;
  /** This pass's writes for it. */
  results: Result[];
  stored?: Stored;
  /** Its record or objects could not be read, so nothing may be done. */
  unreadable?: Failure;
  /** Undefined if this pass does not look at its chart. */
  chart?:
    | { is: "unchanged" | "deferred" }
    | { is: "rendered"; next: ReleaseRecord }
    | { is: "failed"; failure: Failure };
  pods: PodStatus[];
  /** For a removed release: who wants its objects, and the entry that may be a slip for its own. */
  adopter?: Adopter;
  replacement?: ReleaseId;
}

const READS_AT_ONCE = 4;

export async function withRecord(seen: SeenRelease, read: Reader): Promise<SeenRelease> {
  try {
    return { ...seen, stored: await findRecord(seen.root, seen.name, read.as(applierOf(seen.root))) };
  } catch (error) {
    return { ...seen, unreadable: asFailure(error) };
  }
}

export async function withChart(seen: SeenRelease, renderer: Renderer): Promise<SeenRelease> {
  const { root, wanted, stored } = seen;
  if (!wanted || wanted.faults.length > 0 || seen.unreadable) return seen;
  if (isAhead(seen) || refusalsIn(seen.results).length > 0) return seen;
  try {
    const next = await renderer.revise(root, wanted, stored?.record);
    return { ...seen, chart: next ? { is: "rendered", next } : { is: "unchanged" } };
  } catch (error) {
    return {
      ...seen,
      chart: error instanceof OutOfTime ? { is: "deferred" } : { is: "failed", failure: asFailure(error) },
    };
  }
}

/** Reads the objects that `record` has a use for. */
export async function withObjects(
  seen: SeenRelease,
  record: ReleaseRecord,
  isOpen: boolean,
  read: Reader,
): Promise<SeenRelease> {
  const applier = read.as(applierOf(seen.root));
  const refs = seen.wanted
    ? uniqueRefs([...leftOver(record), ...hooksOf(record), ...record.render.objects])
    : uniqueRefs([...record.inventory, ...record.render.hooks]);
  const live = new Map<string, Obj>();
  const find = async (ref: Ref): Promise<void> => {
    const found = await applier.get(ref.kind, { namespace: seen.id.namespace, name: ref.name });
    if (found) live.set(refId(ref), found);
  };
  try {
    // A namespace takes its objects along, and the RoleBinding that let the applier read them.
    await mapLimit(
      refs.filter(({ kind }) => isOpen || !kind.namespaced),
      READS_AT_ONCE,
      find,
    );
    const ground = { ...seen, live, lapsed: await lapsedClaims(seen, [...live.values()], read) };
    const workloads = workloadsIn(record.render).flatMap((ref) => liveOf(ground, ref) ?? []);
    const shown = seen.wanted ? workloads.filter((each) => isOurs(each, seen)) : [];
    return { ...ground, pods: (await mapLimit(shown, READS_AT_ONCE, (each) => podsOf(each, applier))).flat() };
  } catch (error) {
    return { ...seen, unreadable: asFailure(error) };
  }
}

/** Whether another replica has acted on a later spec than the one that this round has read. */
export function isAhead({ root, stored }: SeenRelease): boolean {
  return stored !== undefined && stored.record.generation > generationOf(root);
}
