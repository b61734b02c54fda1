import { mapLimit, type Obj, type Reader, type Result, refusalsIn } from "../../../shared/index.ts";
import { applierOf, type ChartMessage, type Controller, generationOf, type PodStatus } from "../api.ts";
import { asFailure, type Failure } from "../failure.ts";
import type { Renderer } from "../helm/renderer.ts";
import { OutOfTime } from "../helm/run.ts";
import type { Release, ReleaseId } from "../spec.ts";
import type { NamespaceState } from "../tenancies/namespace.ts";
import { podsOf, workloadsOf } from "../workloads.ts";
import { type Adopter, formerHoldersOf } from "./adopters.ts";
import { hooksOf } from "./hooks.ts";
import { leftOver } from "./lifecycle.ts";
import { findRecord, type ReleaseRecord, type StoredRecord } from "./record.ts";
import { refId, uniqueRefs } from "./render.ts";

/** One release as a round sees it. `withRecord`, `withChart` and `withObjects` fill it in, in that order. */
export interface ObservedRelease {
  root: Controller;
  id: ReleaseId;
  recordName: string;
  /** The release's entry, unless the spec no longer has it. */
  wanted?: Release;
  /** What is wrong with that entry. */
  invalid?: Failure;
  storedStatus?: ChartMessage;
  /** This pass's writes for the release. */
  results: Result[];
  stored?: StoredRecord;
  /** It is `unavailable` until the tenancy's records are read, since it depends on them. */
  namespaceState: NamespaceState;
  /** Why its record or objects could not be read. */
  unreadable?: Failure;
  /** The outcome of checking its chart, if this round did. `deferred` means that time ran out. */
  chart?:
    | { is: "unchanged" | "deferred" }
    | { is: "rendered"; next: ReleaseRecord }
    | { is: "failed"; failure: Failure };
  /** Its objects in the cluster, by `refId`. */
  live: Map<string, Obj>;
  /** The other releases that these objects' annotations name, and that no Controller has any more. */
  formerHolders: string[];
  pods: PodStatus[];
  /** Another Controller that wants the objects of this removed release. */
  adopter?: Adopter;
  /** An unrendered entry that may be this removed release, mistyped. */
  replacement?: ReleaseId;
}

const READS_AT_ONCE = 4;

export async function withRecord(release: ObservedRelease, read: Reader): Promise<ObservedRelease> {
  try {
    return { ...release, stored: await findRecord(release.root, release.recordName, read.as(applierOf(release.root))) };
  } catch (error) {
    return { ...release, unreadable: asFailure(error) };
  }
}

export async function withChart(release: ObservedRelease, renderer: Renderer): Promise<ObservedRelease> {
  const { wanted, stored } = release;
  if (!wanted || release.invalid || release.unreadable) return release;
  if (isAhead(release) || refusalsIn(release.results).length > 0) return release;
  try {
    const next = await renderer.revise(wanted, stored?.record);
    return { ...release, chart: next ? { is: "rendered", next } : { is: "unchanged" } };
  } catch (error) {
    if (error instanceof OutOfTime) return { ...release, chart: { is: "deferred" } };
    return { ...release, chart: { is: "failed", failure: asFailure(error) } };
  }
}

/** Reads the objects that `record` may apply or delete, and the Pods of its workloads. */
export async function withObjects(
  release: ObservedRelease,
  record: ReleaseRecord,
  read: Reader,
): Promise<ObservedRelease> {
  const applier = read.as(applierOf(release.root));
  const refs = release.wanted
    ? uniqueRefs([...leftOver(record), ...hooksOf(record), ...record.render.objects])
    : uniqueRefs([...record.inventory, ...record.render.hooks]);
  const live = new Map<string, Obj>();
  try {
    // A deleted namespace takes its objects along, and also the RoleBinding that let the applier read them.
    const readable = refs.filter(({ kind }) => release.namespaceState === "active" || !kind.namespaced);
    await mapLimit(readable, READS_AT_ONCE, async (ref) => {
      const found = await applier.get(ref.kind, { namespace: release.id.namespace, name: ref.name });
      if (found) live.set(refId(ref), found);
    });
    const formerHolders = await formerHoldersOf(release, [...live.values()], read);
    const shown = workloadsOf({ ...release, live }, record).flatMap((workload) => workload.live ?? []);
    const pods = await mapLimit(shown, READS_AT_ONCE, (each) => podsOf(each, applier));
    return { ...release, live, formerHolders, pods: pods.flat() };
  } catch (error) {
    return { ...release, unreadable: asFailure(error) };
  }
}

/** Says whether another replica has acted on a later spec than the one that this round has read. */
export function isAhead({ root, stored }: ObservedRelease): boolean {
  return stored !== undefined && stored.record.generation > generationOf(root);
}
