import { type Obj, type OwnerReference, uidOf } from "./objects.ts";

/** Finds the owner reference that is an object's controller. */
export function controllerOf(object: Obj): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((reference) => reference.controller);
}

/** Says whether `owner` controls an object. It compares uids, so a new owner with an old one's name inherits nothing. */
export function isOwnedBy(object: Obj, owner: Obj): boolean {
  const controller = controllerOf(object);
  return controller !== undefined && controller.uid === owner.metadata.uid;
}

/** Whether an object has no controller and bears all of these labels, as a child does that a backup tool restored. */
export function isOrphanWith(object: Obj, labels: Record<string, string> = {}): boolean {
  const marks = Object.entries(labels);
  return (
    !controllerOf(object) && marks.length > 0 && marks.every(([key, value]) => object.metadata.labels?.[key] === value)
  );
}

/** Gives the owner reference by which an object controls its child. */
export function controllerReference(owner: Obj): OwnerReference {
  const { apiVersion, kind, metadata } = owner;
  return { apiVersion, kind, name: metadata.name, uid: uidOf(owner), controller: true, blockOwnerDeletion: true };
}
