import { create, inSequence, patch, type Reader, type Write } from "lull";
import { formerUidOf, isTerminating, Namespace, type Obj, sameKind, uidOf } from "lull/kinds";
import { isProtectedNamespace } from "lull/schema";
import {
  CLAIM_ANNOTATION,
  DELETABLE_ANNOTATION,
  ENVIRONMENT_LABEL,
  GATEWAY_NAMESPACE,
  hasLabels,
  KEPT_ANNOTATIONS,
  MEMBERSHIP_LABELS,
  PLUGINS_LABEL,
} from "../labels.ts";
import type { Tenant } from "../tenant/api.ts";
import { Environment, labelsOf, namespacesOf } from "./api.ts";
import { type MetadataChanges, metadataFor, nullsFor } from "./metadata.ts";

/* An Environment claims a Namespace with an annotation, which it writes by compare-and-swap. It never owns one. */

/** Gives the uid in a namespace's claim. KubeGems made its claim with an owner reference. */
export function claimOn({ metadata: { annotations, ownerReferences } }: Obj): string | undefined {
  return annotations?.[CLAIM_ANNOTATION] ?? ownerReferences?.find((each) => sameKind(each, Environment))?.uid;
}

/** Says whether a namespace's claim has this Environment's uid, or the one in its backup. A copy of it has that too. */
export function isMarkedBy(namespace: Obj, environment: Obj): boolean {
  const uid = claimOn(namespace);
  return uid !== undefined && (uid === environment.metadata.uid || uid === formerUidOf(environment));
}

/** Says whether an Environment has moved into this namespace and is staying, by its own spec and status. */
export function livesIn(environment: Environment, name: string | undefined): boolean {
  return environment.spec?.namespace === name && environment.status?.namespace === name && !isTerminating(environment);
}

/** A claim counts only on a namespace that the Environment names. If the annotation was removed, the status decides. */
export function isClaimedBy(namespace: Obj, environment: Environment): boolean {
  const { name } = namespace.metadata;
  if (!claimOn(namespace)) return livesIn(environment, name);
  return isMarkedBy(namespace, environment) && namespacesOf(environment).includes(name);
}

/** Finds the Environment that claims a namespace. */
export function claimantOf(namespace: Obj, read: Reader): Promise<Environment | undefined> {
  return findEnvironment(namespace, read, isClaimedBy);
}

/** Finds the Environment whose uid is in a namespace's claim. */
export async function markerOf(namespace: Obj, read: Reader): Promise<Environment | undefined> {
  return claimOn(namespace) ? findEnvironment(namespace, read, isMarkedBy) : undefined;
}

/** Tries the Environment in the namespace's label first. If that hint is wrong, it lists all Environments. */
async function findEnvironment(
  namespace: Obj,
  read: Reader,
  matches: (namespace: Obj, environment: Environment) => boolean,
): Promise<Environment | undefined> {
  const name = namespace.metadata.labels?.[ENVIRONMENT_LABEL];
  const labelled = name ? await read.get(Environment, { name }) : undefined;
  if (labelled && matches(namespace, labelled)) return labelled;
  const [found] = await read.list(Environment, { pageSize: 1000 }, (each) =>
    matches(namespace, each) ? each : undefined,
  );
  return found;
}

/** Says whether a namespace is closed to Environments. `listed` is the value of PROTECTED_NAMESPACES. */
export function isProtected(name: string, namespace: Obj | undefined, listed: string[]): boolean {
  return (
    isProtectedNamespace(name, ["default", GATEWAY_NAMESPACE, ...listed]) ||
    namespace?.metadata.labels?.[PLUGINS_LABEL] !== undefined
  );
}

/** A namespace that lull makes has its `namespaceMetadata` from the start, so no Pod comes before its security level. */
export function claim(environment: Environment, tenant: Tenant, seen: Obj | undefined): Write[] {
  const uid = uidOf(environment);
  const labels = labelsOf(environment);
  // The guard stops a claim once its Environment is gone, since no pass would remove that claim.
  const guard = { path: "/metadata/uid", equals: uid };
  if (!seen) {
    const kept = metadataFor(environment, tenant);
    const metadata = {
      name: environment.spec.namespace,
      labels: { ...kept.labels, ...labels },
      annotations: { ...kept.annotations, [CLAIM_ANNOTATION]: uid, [DELETABLE_ANNOTATION]: "true" },
    };
    return [{ ...create(Namespace, { apiVersion: Namespace.apiVersion, kind: Namespace.kind, metadata }), guard }];
  }
  const previous = claimOn(seen);
  if (previous === uid && hasLabels(seen, labels)) return [];
  // An earlier Environment's permission to delete the namespace does not pass to this one.
  const annotations = {
    [CLAIM_ANNOTATION]: uid,
    ...(previous && !isMarkedBy(seen, environment) && { [DELETABLE_ANNOTATION]: null }),
  };
  return [{ ...patch(Namespace, seen, { metadata: { labels, annotations } }), guard }];
}

/** Moves a claim to the uid that its Environment got in a restore. All else on the namespace stays as it is. */
export function reclaim(environment: Environment, seen: Obj): Write[] {
  const former = formerUidOf(environment);
  const annotations = { [CLAIM_ANNOTATION]: uidOf(environment) };
  return former && claimOn(seen) === former ? [patch(Namespace, seen, { metadata: { annotations } })] : [];
}

/** Removes lull's marks from a namespace, and with them whatever `also` removes. */
export function unclaim(seen: Obj, also?: MetadataChanges): Write {
  const labels = { ...also?.labels, ...nullsFor(MEMBERSHIP_LABELS) };
  const marks = [CLAIM_ANNOTATION, DELETABLE_ANNOTATION, ...Object.values(KEPT_ANNOTATIONS)];
  return patch(Namespace, seen, { metadata: { labels, annotations: { ...also?.annotations, ...nullsFor(marks) } } });
}

/** Removes lull's labels and annotations from a copy of a Namespace, since isolation admits traffic by those labels. */
export function unmarkCopy(copy: Obj): Write[] {
  const { name } = copy.metadata;
  const message = `Namespace ${name} is not this Environment's, so lull's labels and annotations were removed from it`;
  const unmarking: Write = { ...unclaim(copy), event: { type: "Normal", reason: "CopyDetached", message } };
  const disowning = disown(copy);
  return inSequence(`copy Namespace/${name}`, disowning.length > 0 ? disowning : [unmarking]);
}

/** Turns KubeGems' ownerReference into a claim, so that garbage collection cannot delete the namespace. */
export function disown(seen: Obj): Write[] {
  const { ownerReferences = [] } = seen.metadata;
  const others = ownerReferences.filter((reference) => !sameKind(reference, Environment));
  const metadata = { ownerReferences: others, annotations: { [CLAIM_ANNOTATION]: claimOn(seen) } };
  return others.length < ownerReferences.length ? [patch(Namespace, seen, { metadata })] : [];
}
