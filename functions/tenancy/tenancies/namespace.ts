import { create, type EventSpec, refusalsIn, removeUnchanged, type Write } from "lull";
import { isTerminating, Namespace, type Obj, sameKind, uidOf } from "lull/kinds";
import { applierOf, type Controller, FIELD_MANAGER } from "../api.ts";
import { applierFailure } from "../applier.ts";
import { type Failure, isFailure, refused } from "../failure.ts";
import { belongsTo } from "../release/record.ts";
import { isOrphaned } from "../release/removal.ts";
import { ledgerOf } from "./ledger.ts";
import type { ObservedTenancy } from "./observe.ts";

/* This file says when a Controller may create a tenancy's namespace, and when it may delete it. */

const CREATED_BY = "lull.dev/created-by";
/** An Environment of tenant-quota, or of KubeGems, claims a namespace with any of these. */
const ENVIRONMENT = {
  annotation: "lull.dev/environment-uid",
  label: "gems.kubegems.io/environment",
  owner: { group: "gems.kubegems.io", kind: "Environment" },
};

/**
 * Only an `active` namespace takes writes. An `unavailable` one is terminating, or is absent and may be created.
 * A `missing` one is absent and will not be created. A `protected` one has a name that no tenancy may use.
 */
export type NamespaceState = "active" | "unavailable" | "missing" | "protected";

export function namespaceSequence(namespace: string): string {
  return `Namespace/${namespace}`;
}

export function namespaceStateOf(tenancy: ObservedTenancy): NamespaceState {
  const { errors, namespace } = tenancy;
  if (errors.length > 0) return "protected";
  if (namespace) return isTerminating(namespace) ? "unavailable" : "active";
  return whyMissing(tenancy) ? "missing" : "unavailable";
}

export function namespaceFailure(tenancy: ObservedTenancy): Failure | undefined {
  const ofApplier = applierFailure(tenancy.root, tenancy.applier);
  if (ofApplier) return ofApplier;
  const message = whyMissing(tenancy);
  if (message) return { state: "NamespaceMissing", message };
  const [refusal] = refusalsIn(tenancy.results);
  return refusal && refused(refusal);
}

/** Says why an absent namespace will not be created. */
function whyMissing(tenancy: ObservedTenancy): string | undefined {
  const { root, task, wanted, errors, namespace } = tenancy;
  if (namespace || !wanted || errors.length > 0) return undefined;
  if (tenancy.selected) return `namespace ${task.namespace} no longer exists`;
  if (root.spec?.tenancies?.some((each) => each.namespace === task.namespace && each.createNamespace === false))
    return `namespace ${task.namespace} does not exist, and createNamespace is false: create it to go on`;
  return ownsNamespace(tenancy) === false
    ? `namespace ${task.namespace} was deleted, and was not this Controller's own: create it to go on`
    : undefined;
}

/** Says whether the Controller created the namespace and no Environment claims it, once the namespace has existed. */
export function ownsNamespace({ root, task, namespace, storedStatus, releases }: ObservedTenancy): boolean | undefined {
  if (namespace) {
    // An Environment may remove its claim from a terminating namespace.
    const wasAnothers = isTerminating(namespace) && storedStatus?.ownsNamespace === false;
    return isCreatedBy(namespace, root) && !isClaimed(namespace) && !wasAnothers;
  }
  // Where the status does not say, a namespace that is known to have existed counts as another's.
  const hasExisted =
    storedStatus?.ready ||
    storedStatus?.chartMessages.some(({ state }) => state === "SourceError" || state === "RenderFailed") ||
    releases.some(({ stored }) => stored && belongsTo(root, stored.secret));
  const wasOwn = ledgerOf(root).own.includes(task.namespace) || undefined;
  return storedStatus?.ownsNamespace ?? wasOwn ?? (hasExisted ? false : undefined);
}

/** Says whether a release was orphaned here. Deleting the namespace would delete its objects. */
export function holdsOrphans({ root, task, storedStatus, releases }: ObservedTenancy): boolean {
  const isKnown = storedStatus?.holdsOrphans || ledgerOf(root).holdOrphans.includes(task.namespace);
  return isKnown || releases.some((release) => !release.wanted && isOrphaned(release));
}

/** A copy of the Namespace has the annotation too. So the ledger must have its name, or lull must manage that field. */
export function isCreatedBy({ metadata: { name, annotations, managedFields = [] } }: Obj, root: Controller): boolean {
  const { own, createdBy } = ledgerOf(root);
  if (own.includes(name) && createdBy.includes(annotations?.[CREATED_BY] ?? "")) return true;
  const written = JSON.stringify(managedFields.filter(({ manager }) => manager === FIELD_MANAGER));
  return annotations?.[CREATED_BY] === root.metadata.uid && written.includes(`"f:${CREATED_BY}"`);
}

function isClaimed({ metadata: { annotations, labels, ownerReferences = [] } }: Obj): boolean {
  return (
    annotations?.[ENVIRONMENT.annotation] !== undefined ||
    labels?.[ENVIRONMENT.label] !== undefined ||
    ownerReferences.some((owner) => sameKind(owner, ENVIRONMENT.owner))
  );
}

/** Says why a namespace stays although `namespaceDeletionPolicy` would delete it. */
function whyKept(tenancy: ObservedTenancy): string | undefined {
  if (tenancy.namespace && isClaimed(tenancy.namespace)) return "an Environment claims it";
  if (tenancy.listedBy) return `Controller ${tenancy.listedBy} lists it`;
  return holdsOrphans(tenancy) ? "it holds a release with deletionPolicy Orphan" : undefined;
}

export function isToBeDeleted(tenancy: ObservedTenancy): boolean {
  return tenancy.givenUp && !whyKept(tenancy);
}

/** Lists the Events of a tenancy with no release, whose entry has no place for a message. */
export function namespaceEvents(tenancy: ObservedTenancy): EventSpec[] {
  const failure = namespaceFailure(tenancy);
  const events: EventSpec[] =
    failure && isFailure(failure.state) ? [{ type: "Warning", reason: failure.state, message: failure.message }] : [];
  const why = tenancy.givenUp && whyKept(tenancy);
  const message = `Namespace ${tenancy.task.namespace} stays, since ${why}`;
  return why ? [...events, { type: "Normal", reason: "NamespaceKept", message }] : events;
}

/** Plans the namespace's create or delete. `isEmpty` says whether its releases are gone. */
export function namespaceWrites(tenancy: ObservedTenancy, isEmpty: boolean): Write[] {
  const { root, task, wanted, namespace } = tenancy;
  const how = { sequence: namespaceSequence(task.namespace), as: applierOf(root) };
  if (namespace) {
    const cause = isTerminating(root) ? "the Controller is being deleted" : "the tenancy was removed";
    const reason = `${cause}, and spec.namespaceDeletionPolicy is Delete`;
    return isEmpty && isToBeDeleted(tenancy) ? [{ ...removeUnchanged(Namespace, namespace, reason), ...how }] : [];
  }
  if (!wanted || tenancy.suspended || namespaceStateOf(tenancy) !== "unavailable") return [];
  const metadata = { name: task.namespace, annotations: { [CREATED_BY]: uidOf(root) } };
  return [{ ...create(Namespace, { apiVersion: Namespace.apiVersion, kind: Namespace.kind, metadata }), ...how }];
}
