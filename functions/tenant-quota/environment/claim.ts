import {
  create,
  inSequence,
  isProtectedNamespace,
  isTerminating,
  metadataOf,
  Namespace,
  type Obj,
  type OwnerReference,
  patch,
  type Reader,
  type Write,
} from "../../../shared/index.ts";
import { hasLabels } from "../children.ts";
import {
  API_VERSION,
  CLAIM_ANNOTATION,
  DELETABLE_ANNOTATION,
  ENVIRONMENT_LABEL,
  GATEWAY_NAMESPACE,
  MEMBERSHIP_LABELS,
  PLUGINS_LABEL,
} from "../labels.ts";
import { Environment, labelsOf, namespacesOf } from "./api.ts";

/* How an Environment claims a Namespace: by an annotation, written by compare-and-swap, and never by owning it. */

function isEnvironment({ apiVersion, kind }: OwnerReference): boolean {
  return apiVersion === API_VERSION && kind === Environment.kind;
}

/** The uid of the Environment that claims it. KubeGems made its claim with an ownerReference. */
export function claimOn({ metadata }: Obj): string | undefined {
  return metadata.annotations?.[CLAIM_ANNOTATION] ?? metadata.ownerReferences?.find(isEnvironment)?.uid;
}

/** Whether a namespace has this Environment's uid in its claim mark. A copy of the claimed one has too. */
export function isMarkedBy(namespace: Obj, environment: Obj): boolean {
  const uid = claimOn(namespace);
  return uid !== undefined && uid === environment.metadata.uid;
}

/** Whether an Environment has moved into this namespace and is staying, by its own spec and status. */
export function livesIn(environment: Environment, name: string | undefined): boolean {
  return environment.spec?.namespace === name && environment.status?.namespace === name && !isTerminating(environment);
}

/** A mark counts only on a namespace that the Environment names. If the mark was removed, the status decides. */
export function isClaimedBy(namespace: Obj, environment: Environment): boolean {
  const { name } = namespace.metadata;
  if (!claimOn(namespace)) return livesIn(environment, name);
  return isMarkedBy(namespace, environment) && namespacesOf(environment).includes(name);
}

/** The Environment that claims a namespace, if there is one. */
export function claimantOf(namespace: Obj, read: Reader): Promise<Environment | undefined> {
  return findEnvironment(namespace, read, isClaimedBy);
}

/** The Environment whose mark a namespace has, if it still exists. */
export async function markerOf(namespace: Obj, read: Reader): Promise<Environment | undefined> {
  return claimOn(namespace) ? findEnvironment(namespace, read, isMarkedBy) : undefined;
}

/** The namespace's label is only a short cut to the Environment. */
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

export function findNamespace(read: Reader, name: string): Promise<Obj | undefined> {
  return read.get(metadataOf(Namespace), { name });
}

/** `listed` is the value of PROTECTED_NAMESPACES. */
export function isProtected(name: string, namespace: Obj | undefined, listed: string[]): boolean {
  return (
    isProtectedNamespace(name, ["default", GATEWAY_NAMESPACE, ...listed]) ||
    namespace?.metadata.labels?.[PLUGINS_LABEL] !== undefined
  );
}

export function claim(environment: Environment, seen: Obj | undefined): Write[] {
  const { uid = "" } = environment.metadata;
  const labels = labelsOf(environment);
  // Nobody would take back a claim that lands after its Environment has gone.
  const guard = { path: "/metadata/uid", equals: uid };
  if (!seen) {
    const metadata = {
      name: environment.spec.namespace,
      labels,
      annotations: { [CLAIM_ANNOTATION]: uid, [DELETABLE_ANNOTATION]: "true" },
    };
    return [{ ...create(Namespace, { apiVersion: Namespace.apiVersion, kind: Namespace.kind, metadata }), guard }];
  }
  const previous = claimOn(seen);
  if (previous === uid && hasLabels(seen, labels)) return [];
  // Leave to delete that was given to an earlier Environment does not pass to this one.
  const annotations = {
    [CLAIM_ANNOTATION]: uid,
    ...(previous && previous !== uid && { [DELETABLE_ANNOTATION]: null }),
  };
  return [{ ...patch(Namespace, seen, { metadata: { labels, annotations } }), guard }];
}

export function unclaim(seen: Obj): Write {
  const labels = Object.fromEntries(MEMBERSHIP_LABELS.map((label) => [label, null]));
  return patch(Namespace, seen, {
    metadata: { labels, annotations: { [CLAIM_ANNOTATION]: null, [DELETABLE_ANNOTATION]: null } },
  });
}

/** Takes the marks off a copy of a claimed Namespace, since isolation admits traffic by those labels. */
export function unmarkCopy(copy: Obj): Write[] {
  const { name } = copy.metadata;
  const message = `Namespace ${name} is not this Environment's, so lull's labels and annotations were removed from it`;
  const unmarking: Write = { ...unclaim(copy), event: { type: "Normal", reason: "CopyDetached", message } };
  const disowning = disown(copy);
  return inSequence(`copy Namespace/${name}`, disowning.length > 0 ? disowning : [unmarking]);
}

/** Turns KubeGems' ownerReference into a claim, so that garbage collection cannot take the namespace. */
export function disown(seen: Obj): Write[] {
  const { ownerReferences = [] } = seen.metadata;
  if (!ownerReferences.some(isEnvironment)) return [];
  const others = ownerReferences.filter((reference) => !isEnvironment(reference));
  return [
    patch(Namespace, seen, {
      metadata: { ownerReferences: others, annotations: { [CLAIM_ANNOTATION]: claimOn(seen) } },
    }),
  ];
}
