import { isSingleton } from "../../../shared/api/crd.ts";
import { FUNCTION_LABEL, identityOf, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { isLeftAlone, UNSELECTED } from "../../../shared/api/selection.ts";
import { ROOT_SELECTOR, Settings } from "../../../shared/api/settings.ts";
import { withoutGroup } from "../../../shared/knative/keys.ts";
import { KnativeService, Revision, SERVICE_LABEL } from "../../../shared/knative/kinds.ts";
import { LEASE_ANNOTATIONS, OVERDUE_SWEEPS } from "../../../shared/knative/lease.ts";
import { conditionOf, conditionsOf, isPaused } from "../../../shared/kube/conditions.ts";
import { hasCode } from "../../../shared/kube/errors.ts";
import { Lease } from "../../../shared/kube/kinds.ts";
import { isTerminating, type Key, type Kind, keyOf, type Obj, withoutFields } from "../../../shared/kube/objects.ts";
import { forFindingRoots, onCode, type Query, type Reader } from "../../../shared/kube/reader.ts";
import { withLabelKeys } from "../../../shared/kube/selectors.ts";
import { getRoot, listRoots } from "../../../shared/reconcile/stage.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { sumOf } from "../../../shared/util/values.ts";
import { settingsSetBy } from "../cluster/connect.ts";
import { noSuchRoot, ROOTS, type Target } from "../cluster/target.ts";

export interface FunctionStatus {
  name: string;
  /** `broken` is a Service that Knative cannot run. */
  state: "awake" | "waking" | "asleep" | "broken";
  pods: number;
  lastSweep?: string;
  /** It has missed sweeps, so it may be dead and not asleep. */
  overdue: boolean;
  /** The version of the code that last swept. */
  version?: string;
  message?: string;
}

export interface RootStatus extends Omit<Key, "group"> {
  function: string;
  ready: string;
  reason: string;
  message: string;
}

export interface Survey {
  functions: FunctionStatus[];
  roots: RootStatus[];
  /** What the user may not list. */
  forbidden: string[];
}

/** Looks at the roots that `scope` lists, or at those of its namespace, or else at all. */
export async function survey(read: Reader, scope: Target[] | string | undefined): Promise<Survey> {
  const forbidden: string[] = [];
  const finder = forFindingRoots(read);
  const unlessForbidden = <R>({ plural }: Kind<unknown>, listing: Promise<R[]>): Promise<R[]> =>
    listing.catch((error) => {
      if (!hasCode(error, 403)) throw error;
      forbidden.push(plural);
      return [];
    });
  const list = <T>(kind: Kind<T>, query: Query): Promise<T[]> => unlessForbidden(kind, finder.list(kind, query));

  const system = { namespace: SYSTEM_NAMESPACE };
  const [services, revisions, leases] = await Promise.all([
    list(KnativeService, { ...system, labels: withLabelKeys(FUNCTION_LABEL) }),
    list(Revision, system),
    list(Lease, system),
  ]);
  const namespace = Array.isArray(scope) ? undefined : scope;
  const kinds = ROOTS.filter(({ def: { kind } }) => !isSingleton(kind) && (namespace === undefined || kind.namespaced));
  const rootStatus = async ({ fn, def }: Omit<Target, "key">, root: Obj): Promise<RootStatus> => {
    const service = services.find(({ metadata }) => metadata.name === fn.name);
    const settings = new Settings(service ? settingsSetBy(service) : process.env);
    const isUnselected = await isLeftAlone(def, root, { read, settings }).catch(onCode(403, false));
    return { ...withoutGroup(keyOf(root)), function: fn.name, ...verdictOn(root, isUnselected) };
  };
  const roots = Array.isArray(scope)
    ? await mapLimit(scope, 4, async (target) => [await rootStatus(target, await mustGet(target, read))])
    : await mapLimit(kinds, 4, async (each) => {
        const listing = listRoots(each.def, finder, { namespace, pageSize: 100 }, withConditionsOnly);
        return mapLimit(await unlessForbidden(each.def.kind, listing), 4, (root) => rootStatus(each, root));
      });
  // Without these two, every function would seem asleep and overdue.
  const isBlind = [Revision, Lease].some(({ plural }) => forbidden.includes(plural));
  const functions = isBlind ? [] : services.map((service) => functionStatus(service, revisions, leases, Date.now()));
  return { functions, roots: roots.flat(), forbidden: forbidden.sort() };
}

async function mustGet({ def, key }: Target, read: Reader): Promise<Obj> {
  if (isSingleton(def.kind)) throw new Error(`${key.kind} is a singleton, and has no status`);
  const root = await getRoot(def, key, read);
  if (!root) throw noSuchRoot({ def, key });
  return root;
}

/** Roots can be large, so only what a verdict needs is kept. */
function withConditionsOnly(root: Obj): Obj {
  const { apiVersion, kind, metadata } = withoutFields(root);
  return { apiVersion, kind, metadata, status: { conditions: conditionsOf(root) } };
}

export function needsAttention({ ready, reason }: RootStatus): boolean {
  if (reason === UNSELECTED) return false;
  return ready !== "True" || ["Paused", "Failing", "Deleting"].includes(reason);
}

export function functionStatus(service: Obj, revisions: Revision[], leases: Lease[], now: number): FunctionStatus {
  const { name } = service.metadata;
  const own = revisions.filter(({ metadata }) => metadata.labels?.[SERVICE_LABEL] === name);
  const pods = sumOf(own, ({ status }) => status?.actualReplicas ?? 0);
  const isWanted = own.some(({ status }) => status?.desiredReplicas);
  const ready = conditionOf(service, "Ready");
  const isBroken = ready?.status === "False";

  const lease = leases.find(({ metadata }) => metadata.name === identityOf(name));
  const lastSweep = lease?.spec?.renewTime;
  const since = Date.parse(lastSweep ?? lease?.metadata.creationTimestamp ?? "");
  return {
    name,
    state: isBroken ? "broken" : pods > 0 ? "awake" : isWanted ? "waking" : "asleep",
    pods,
    lastSweep,
    overdue: !lease || now - since > (lease.spec?.leaseDurationSeconds ?? 0) * 1000 * OVERDUE_SWEEPS,
    version: lease?.metadata.annotations?.[LEASE_ANNOTATIONS.version],
    message: isBroken ? ready.message : undefined,
  };
}

/** Gives Ready and the reason that matters most. A condition from an older generation is ignored. */
export function verdictOn(root: Obj, isUnselected = false): Pick<RootStatus, "ready" | "reason" | "message"> {
  const stored = conditionOf(root, "Ready");
  const { generation } = root.metadata;
  const current = (stored?.observedGeneration ?? generation) === generation ? stored : undefined;
  const failing = conditionOf(root, "Reconciled");
  const ready = current?.status ?? "Unknown";
  const unselected = `${ROOT_SELECTOR.name} does not select it, so lull`;
  if (isUnselected && isTerminating(root))
    return { ready, reason: "Deleting", message: `${unselected} removes none of its finalizers` };
  if (isUnselected) return { ready, reason: UNSELECTED, message: `${unselected} leaves it alone` };
  if (isPaused(root)) return { ready, reason: "Paused", message: conditionOf(root, "Paused")?.message ?? "" };
  if (failing?.status === "False") return { ready, reason: "Failing", message: failing.message ?? "" };
  if (isTerminating(root)) return { ready, reason: "Deleting", message: current?.message ?? "" };
  if (!current) return { ready, reason: "Pending", message: "No pass has ended for this generation" };
  return { ready, reason: current.reason ?? "", message: current.message ?? "" };
}
