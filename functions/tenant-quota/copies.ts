import { patch, type Write } from "lull";
import { controllerOf, isOrphanWith, isOwnedBy, type Kind, keyOf, keyText, type Obj, sameKind } from "lull/kinds";
import { MADE_AS_ANNOTATION } from "./labels.ts";
import { Tenant } from "./tenant/api.ts";

/*
 * A copy of a child has the child's ownerReference, so that alone does not show that lull made it. A child whose name
 * or namespace can change therefore records where it was made, and a copy's record names another place.
 */

/** Gives the annotation for a child that is made in this place. */
export function madeAs({ namespace, name }: Obj["metadata"]): Record<string, string> {
  return { [MADE_AS_ANNOTATION]: namespace ? `${namespace}/${name}` : name };
}

/** Says whether an object is where lull made it. It gives undefined if the object lacks the annotation. */
export function isOriginal({ metadata }: Obj): boolean | undefined {
  const recorded = metadata.annotations?.[MADE_AS_ANNOTATION];
  return recorded === undefined ? undefined : recorded === madeAs(metadata)[MADE_AS_ANNOTATION];
}

/** Says whether an object is ownerless, has a child's labels and is no copy, as a child that a backup tool restored. */
export function isOrphanedChild(object: Obj, labels: Record<string, string>): boolean {
  return isOrphanWith(object, labels) && isOriginal(object) !== false;
}

/** Gives the name of the only object that lull made for a root. A restore loses the status, which recorded that name. */
export function soleChildName(root: Obj, objects: Obj[], labels: Record<string, string>): string | undefined {
  const made = objects.filter((each) => isOriginal(each) && (isOwnedBy(each, root) || isOrphanWith(each, labels)));
  return made.length === 1 ? made[0]?.metadata.name : undefined;
}

/** Annotates a child that KubeGems or an earlier lull made, so that it is not taken for a copy once it has a successor. */
export function markAsOriginal(kind: Kind, child: Obj): Write[] {
  return isOriginal(child) ? [] : [patch(kind, child, { metadata: { annotations: madeAs(child.metadata) } })];
}

/** Removes a copy's controller reference, so that garbage collection does not delete it along with the root. */
export function detach(kind: Kind, copy: Obj): Write {
  const ownerReferences = copy.metadata.ownerReferences?.filter(({ controller }) => !controller);
  const name = keyText({ ...keyOf(copy), kind: kind.kind });
  return {
    ...patch(kind, copy, { metadata: { ownerReferences } }),
    sequence: `copy ${name}`,
    event: { type: "Normal", reason: "CopyDetached", message: `${name} is a copy, so its owner reference was removed` },
  };
}

/** Detaches a TenantResourceQuota or TenantNetworkPolicy that was copied from another Tenant's. */
export function detachFromOtherTenant(kind: Kind, root: Obj): Write[] {
  const owner = controllerOf(root);
  return owner && sameKind(owner, Tenant) && owner.name !== root.metadata.name ? [detach(kind, root)] : [];
}
