import { type Context, type Guard, type ObserveContext, type Result, refusalsIn, util } from "lull";
import type { Obj } from "lull/kinds";
import { type ObservedHelm, observeHelm } from "../adoption/observe.ts";
import { applierOf, type ChartMessage, type Controller, generationOf, type PodStatus } from "../api.ts";
import type { ApplierState } from "../applier.ts";
import type { Failure } from "../failure.ts";
import type { Comparison, Revision } from "../helm/renderer.ts";
import type { Release, ReleaseId } from "../spec.ts";
import type { NamespaceState } from "../tenancies/namespace.ts";
import { explainWorkloads, podsOf, type UnreadyWorkload, workloadsOf } from "../workloads.ts";
import { type Adopter, formerHoldersOf, lostObjectsOf } from "./adopters.ts";
import { hooksOf } from "./hooks.ts";
import { leftOver } from "./lifecycle.ts";
import { checkOtherNamespaces } from "./other-namespaces.ts";
import type { ReleaseRecord, StoredRecord } from "./record.ts";
import { refId, uniqueRefs } from "./render.ts";
import { isDenial, missingRights, withMissingRights } from "./rights.ts";

/** One release as a round sees it. `observeTenancies` fills it in: first the record, then the chart and the objects. */
export interface ObservedRelease {
  root: Controller;
  id: ReleaseId;
  recordName: string;
  /** The release's entry, unless the spec no longer has it. */
  wanted?: Release;
  suspended?: boolean;
  /** How the spec has the release's namespace. */
  tenancyIs?: "listed" | "selected" | "deselected" | "removed";
  /** What is wrong with that entry. */
  invalid?: Failure;
  storedStatus?: ChartMessage;
  /** This pass's writes for the release. */
  results: Result[];
  stored?: StoredRecord;
  /** It is `unavailable` until the tenancy's records are read, since it depends on them. */
  namespaceState: NamespaceState;
  /** Whether this Controller has created the namespace, or would. No former operator has a release there. */
  hasNewNamespace?: boolean;
  /** The other namespaces that it has objects for, and that do not exist. */
  absentNamespaces?: string[];
  applier?: ApplierState;
  /** Why its record or objects could not be read. */
  unreadable?: Failure;
  /** The outcome of checking its chart, if this round did. `deferred` means that time ran out, and `held` that it must wait. */
  chart?: Revision | { is: "deferred" } | { is: "held" } | { is: "failed"; failure: Failure };
  /** It is set for a release that may have to wait, if this round has checked its chart. */
  comparison?: Comparison;
  /** What a dry run expects its new revision to wait for. */
  heldBecause?: string;
  /** The condition for a new revision in a staged rollout. */
  guard?: Guard;
  /** Its objects in the cluster, by `refId`. */
  live: Map<string, Obj>;
  /** Says that `live` has only its workloads and Pods, and that those need no write. */
  isPresumedInSync?: boolean;
  /** The other releases that these objects' annotations name, and that no Controller has any more. */
  formerHolders: string[];
  /** The `refId` of each object that it has held, and that another release holds now. */
  lost?: string[];
  helm?: ObservedHelm;
  /** All that the applier lacks for its objects. It is known only after a denial. */
  missingRights?: string;
  pods: PodStatus[];
  /** Its workloads that have not rolled out. */
  unready?: UnreadyWorkload[];
  /** Another Controller that wants the objects of this removed release. */
  adopter?: Adopter;
  /** An unrendered entry that may be this removed release, mistyped. */
  replacement?: ReleaseId;
}

const READS_AT_ONCE = 4;

/** Reads the objects that `record` may apply or delete, and the Pods of its workloads. */
export async function readObjects(
  release: ObservedRelease,
  record: ReleaseRecord,
  ctx: Context,
): Promise<
  Pick<ObservedRelease, "absentNamespaces" | "live" | "formerHolders" | "helm" | "lost" | "pods" | "unready">
> {
  const { read } = ctx;
  const applier = read.as(applierOf(release.root));
  const refs = release.wanted
    ? uniqueRefs([...leftOver(record), ...hooksOf(record), ...record.render.objects])
    : uniqueRefs([...record.inventory, ...record.render.hooks]);
  // A deleted namespace takes its objects along, and also the RoleBinding that let the applier read them.
  const { active, absent } = await checkOtherNamespaces(refs, release.wanted && record.render, ctx);
  const readable = refs.filter(({ kind, namespace }) =>
    namespace ? active.includes(namespace) : release.namespaceState === "active" || !kind.namespaced,
  );
  const live = new Map<string, Obj>();
  await util.mapLimit(readable, READS_AT_ONCE, async (ref) => {
    const found = await applier.get(ref.kind, { namespace: ref.namespace ?? release.id.namespace, name: ref.name });
    if (found) live.set(refId(ref), found);
  });
  const lost = await lostObjectsOf(release, [...live.values()], read);
  const formerHolders = await formerHoldersOf({ ...release, lost }, [...live.values()], read);
  const workloads = workloadsOf({ ...release, live, lost }, record).flatMap((workload) => workload.live ?? []);
  const pods = await util.mapLimit(workloads, READS_AT_ONCE, (each) => podsOf(each, release.id.namespace, applier));
  return {
    absentNamespaces: absent,
    live,
    formerHolders,
    helm: await observeHelm({ ...release, lost }, record, [...live.values()], applier),
    lost,
    pods: pods.flat(),
    unready: await explainWorkloads(workloads, applier),
  };
}

/** Finds all the rights that the applier lacks for a record's objects, if it has been denied one. */
export async function explainDenial(
  { root, id, unreadable, results }: ObservedRelease,
  { inventory, render }: ReleaseRecord,
  ctx: ObserveContext,
): Promise<Pick<ObservedRelease, "missingRights" | "unreadable">> {
  const refusals = [...(unreadable ? [unreadable] : []), ...refusalsIn(results)];
  if (!refusals.some(({ message }) => isDenial(message))) return {};
  const missing = await missingRights([...inventory, ...render.hooks], id.namespace, root, ctx);
  return { missingRights: missing, unreadable: withMissingRights(unreadable, missing) };
}

/** Gives the release as it is once this record is stored. */
export function withRecord(release: ObservedRelease, record: ReleaseRecord): ObservedRelease {
  return { ...release, stored: release.stored && { ...release.stored, record } };
}

/** Says whether another replica has acted on a later spec than the one that this round has read. */
export function isAhead({ root, stored }: ObservedRelease): boolean {
  return stored !== undefined && stored.record.generation > generationOf(root);
}
