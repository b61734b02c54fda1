import { STATUS_ANNOTATION } from "../api/labelled.ts";
import { IDENTITY_ANNOTATION, isRestored } from "../api/restore.ts";
import type { Root } from "../api/root.ts";
import { patch, type Write } from "../api/writes.ts";
import { CustomResourceDefinition, metadataOf } from "../kube/kinds.ts";
import { crdNameOf, isTerminating, type Kind, type Obj } from "../kube/objects.ts";
import type { Reader } from "../kube/reader.ts";
import { missingMark } from "./restore.ts";

/*
 * A root's finalizer is added before any other write, and removed only after its clean-up has reported `finalized` and
 * that round's writes are done. Both writes carry the root's resourceVersion, so other finalizers are never lost.
 * A clean-up can run any number of times, and must cope with a root for which nothing was ever made.
 */

/** Gives the write that adds a root's finalizer, if it lacks it. */
export function addFinalizer({ kind, finalizer }: Root, root: Obj): Write | undefined {
  const { finalizers = [] } = root.metadata;
  if (!finalizer?.name || finalizers.includes(finalizer.name)) return undefined;
  // A new root gets its identity in the same write.
  const annotations = isRestored(root) ? undefined : missingMark(root);
  return patch(kind, root, { metadata: { finalizers: [...finalizers, finalizer.name], annotations } });
}

/** Gives the write that removes a root's own and inherited finalizers. A labelled root that stays loses its marks too. */
export function removeFinalizer({ kind, finalizer }: Root, root: Obj): Write | undefined {
  const { finalizers = [] } = root.metadata;
  const rest = finalizers.filter((name) => name !== finalizer?.name && !finalizer?.inherited?.test(name));
  if (kind.selector && !isTerminating(root) && (root.status || rest.length < finalizers.length)) {
    const annotations = { [STATUS_ANNOTATION]: null, [IDENTITY_ANNOTATION]: null };
    return patch(kind, root, { metadata: { finalizers: rest, annotations } });
  }
  return rest.length < finalizers.length ? patch(kind, root, { metadata: { finalizers: rest } }) : undefined;
}

/** Whether a kind's CRD is gone or being deleted. That deletes all its objects, and is no order to clean up after each. */
export async function isCrdTerminating(read: Reader, kind: Kind<unknown>): Promise<boolean> {
  const crd = await read.get(metadataOf(CustomResourceDefinition), { name: crdNameOf(kind) });
  return !crd || isTerminating(crd);
}
