import {
  create,
  type EventSpec,
  groupOf,
  identityOf,
  isTerminating,
  Namespace,
  type Obj,
  removeUnchanged,
  type Write,
} from "../../../shared/index.ts";
import { applierOf, type Controller } from "../api.ts";
import type { Site } from "../release/plan.ts";
import { belongsTo } from "../release/record.ts";
import { isOrphaned } from "../release/removal.ts";
import type { Visit } from "./observe.ts";

/* When a Controller may create a tenancy's namespace, and when it may delete it. */

const CREATED_BY = "lull.dev/created-by";
/** The marks by which an Environment of tenant-quota, or of KubeGems, claims a namespace. */
const ENVIRONMENT = {
  annotation: "lull.dev/environment-uid",
  label: "gems.kubegems.io/environment",
  owner: "gems.kubegems.io/Environment",
};

export function namespaceSequence(namespace: string): string {
  return `Namespace/${namespace}`;
}

export function siteOf(visit: Visit): Site {
  const { faults, namespace } = visit;
  if (faults.length > 0) return "protected";
  if (namespace) return isTerminating(namespace) ? "shut" : "open";
  return whyMissing(visit) ? "missing" : "shut";
}

/** Why a tenancy's namespace is absent and will not be created, if that is so. */
export function whyMissing(visit: Visit): string | undefined {
  const { root, stop, listed, faults, namespace } = visit;
  if (namespace || !listed || faults.length > 0) return undefined;
  if (root.spec?.tenancies.some((each) => each.namespace === stop.namespace && each.createNamespace === false))
    return `namespace ${stop.namespace} does not exist, and createNamespace is false: create it to go on`;
  return ownsNamespace(visit) === false
    ? `namespace ${stop.namespace} was deleted, and was not this Controller's own: create it to go on`
    : undefined;
}

/** Whether the Controller created the namespace, and no Environment claims it. Undefined until it has seen one. */
export function ownsNamespace({ root, namespace, said, releases }: Visit): boolean | undefined {
  if (namespace) {
    // An Environment may take its claim off a namespace that is on its way out.
    const wasAnothers = isTerminating(namespace) && said?.ownsNamespace === false;
    return isCreatedBy(namespace, root) && !isClaimed(namespace) && !wasAnothers;
  }
  // Where the status does not say, a namespace that is known to have existed counts as another's.
  const hasExisted =
    said?.ready ||
    said?.chartMessages.some(({ state }) => state === "SourceError" || state === "RenderFailed") ||
    releases.some(({ stored }) => stored && belongsTo(root, stored.secret));
  return said?.ownsNamespace ?? (hasExisted ? false : undefined);
}

/** Whether a release was left here under `deletionPolicy: Orphan`. Deleting the namespace would take it along. */
export function holdsOrphans({ said, releases }: Visit): boolean {
  return said?.holdsOrphans || releases.some((seen) => !seen.wanted && isOrphaned(seen));
}

/** A copy of the Namespace has the annotation too, but the API server lists it under whoever made the copy. */
export function isCreatedBy({ metadata }: Obj, root: Controller): boolean {
  const written = metadata.managedFields?.filter(({ manager }) => manager === identityOf("tenancy")) ?? [];
  return (
    metadata.annotations?.[CREATED_BY] === root.metadata.uid && JSON.stringify(written).includes(`"f:${CREATED_BY}"`)
  );
}

function isClaimed({ metadata: { annotations, labels, ownerReferences = [] } }: Obj): boolean {
  return (
    annotations?.[ENVIRONMENT.annotation] !== undefined ||
    labels?.[ENVIRONMENT.label] !== undefined ||
    ownerReferences.some((owner) => `${groupOf(owner)}/${owner.kind}` === ENVIRONMENT.owner)
  );
}

/** Why a namespace stays that `namespaceDeletionPolicy` would delete. */
function whyKept(visit: Visit): string | undefined {
  if (visit.namespace && isClaimed(visit.namespace)) return "an Environment claims it";
  return holdsOrphans(visit) ? "it holds a release with deletionPolicy Orphan" : undefined;
}

export function isToBeDeleted(visit: Visit): boolean {
  return visit.givenUp && !whyKept(visit);
}

export function keptNotes(visit: Visit): EventSpec[] {
  const why = visit.givenUp && whyKept(visit);
  const message = `Namespace ${visit.stop.namespace} stays, since ${why}`;
  return why ? [{ type: "Normal", reason: "NamespaceKept", message }] : [];
}

/** `isEmpty` says whether its releases have gone. */
export function namespaceWrites(visit: Visit, isEmpty: boolean): Write[] {
  const { root, stop, listed, namespace } = visit;
  const how = { sequence: namespaceSequence(stop.namespace), as: applierOf(root) };
  if (namespace) {
    const cause = isTerminating(root) ? "the Controller is being deleted" : "the tenancy was removed";
    const reason = `${cause}, and spec.namespaceDeletionPolicy is Delete`;
    return isEmpty && isToBeDeleted(visit) ? [{ ...removeUnchanged(Namespace, namespace, reason), ...how }] : [];
  }
  if (!listed || siteOf(visit) !== "shut") return [];
  const metadata = { name: stop.namespace, annotations: { [CREATED_BY]: root.metadata.uid ?? "" } };
  return [{ ...create(Namespace, { apiVersion: Namespace.apiVersion, kind: Namespace.kind, metadata }), ...how }];
}
