import type { Root } from "../define.ts";
import { CustomResourceDefinition, metadataOf } from "../kube/kinds.ts";
import { crdNameOf, isTerminating, type Kind, type Obj } from "../kube/objects.ts";
import type { Reader } from "../kube/reader.ts";
import { patch, type Write } from "../model/writes.ts";

/** The write that adds a live root's finalizer, if it lacks it. */
export function holdWrite(def: Root, root: Obj): Write | undefined {
  const { finalizers = [] } = root.metadata;
  if (!def.finalizer || finalizers.includes(def.finalizer) || def.needsFinalizer?.(root) === false) return undefined;
  return patch(def.kind, root, { metadata: { finalizers: [...finalizers, def.finalizer] } });
}

/** The write that removes the finalizers that are lull's to remove, if the root has any. */
export function releaseWrite(def: Root, root: Obj): Write | undefined {
  const { finalizers = [] } = root.metadata;
  const rest = finalizers.filter(
    (name) => !(def.finalize && name === def.finalizer) && !def.inheritedFinalizers?.test(name),
  );
  return rest.length < finalizers.length ? patch(def.kind, root, { metadata: { finalizers: rest } }) : undefined;
}

/** Deleting a CRD deletes all its objects. Nobody meant that as an order to clean up after each. */
export async function isCrdLeaving(read: Reader, kind: Kind<unknown>): Promise<boolean> {
  const crd = await read.find(metadataOf(CustomResourceDefinition), { name: crdNameOf(kind) });
  return !crd || isTerminating(crd);
}
