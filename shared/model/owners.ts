import type { Obj, OwnerReference } from "../kube/objects.ts";

export function controllerOf(object: Obj): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((reference) => reference.controller);
}

/** By uid, so a new owner of an old name inherits nothing. */
export function isOwnedBy(object: Obj, owner: Obj): boolean {
  const controller = controllerOf(object);
  return controller !== undefined && controller.uid === owner.metadata.uid;
}

export function controllerReference({ apiVersion, kind, metadata }: Obj): OwnerReference {
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid ?? "", controller: true, blockOwnerDeletion: true };
}
