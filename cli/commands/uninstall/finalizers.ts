import { isApi } from "../../../shared/api/crd.ts";
import type { FunctionDef } from "../../../shared/api/define.ts";
import { identityOf, PART_OF } from "../../../shared/api/install.ts";
import { IDENTITY_ANNOTATION } from "../../../shared/api/restore.ts";
import type { Root } from "../../../shared/api/root.ts";
import { isPaused } from "../../../shared/kube/conditions.ts";
import { CustomResourceDefinition, metadataOf } from "../../../shared/kube/kinds.ts";
import { crdNameOf, isTerminating, type Obj } from "../../../shared/kube/objects.ts";
import { forFindingRoots, type Reader } from "../../../shared/kube/reader.ts";
import { matches } from "../../../shared/kube/selectors.ts";
import { removeFinalizer } from "../../../shared/reconcile/finalizer.ts";
import { isMarkable } from "../../../shared/reconcile/restore.ts";
import { byMetadata, listRoots } from "../../../shared/reconcile/stage.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import type { Scope } from "./scope.ts";
import type { Removal } from "./steps.ts";

/*
 * Most of lull's finalizers have the former operator's names, and that operator adds them again to a root that lacks
 * them. On a root that lull has not taken over they are still that operator's, and may be all that keeps the garbage
 * collector from a namespace.
 */

export async function finalizers(read: Reader, { functions }: Scope): Promise<Removal[]> {
  const held = functions.flatMap((fn) =>
    fn.roots.filter(({ kind, finalizer }) => kind.selector || (isApi(kind) && finalizer)).map((def) => ({ fn, def })),
  );
  return (await mapLimit(held, 1, ({ fn, def }) => finalizersOf(fn, def, read))).flat();
}

async function finalizersOf(fn: FunctionDef, def: Root, read: Reader): Promise<Removal[]> {
  const isOwn = def.kind.selector !== undefined || def.finalizer?.name?.startsWith("lull.dev/") === true;
  if (isApi(def.kind)) {
    const crd = await read.get(metadataOf(CustomResourceDefinition), { name: crdNameOf(def.kind) });
    if (!crd || !(isOwn || matches({ matchLabels: PART_OF }, crd.metadata.labels))) return [];
  }
  return listRoots(byMetadata(def), forFindingRoots(read), {}, (root): Removal | undefined => {
    const write = isOwn || isTakenOver(fn, def, root) ? removeFinalizer(def, root) : undefined;
    const warning = isTerminating(root) ? "it is being deleted, and goes without its clean-up" : undefined;
    return write && { action: `remove ${def.kind.selector ? "marks" : "finalizers"} from`, write, warning };
  });
}

/** A status shows nothing where lull marks its roots: a paused or invalid one gets a condition, and no other write. */
function isTakenOver({ name }: FunctionDef, def: Root, root: Obj): boolean {
  const { annotations, managedFields = [] } = root.metadata;
  const statusCounts = !isMarkable(def) && !isPaused(root);
  return (
    annotations?.[IDENTITY_ANNOTATION] !== undefined ||
    managedFields.some(({ manager, subresource }) => manager === identityOf(name) && (!subresource || statusCounts))
  );
}
