import type { Obj } from "../kube/objects.ts";

export const IDENTITY_ANNOTATION = "lull.dev/identity";

/**
 * Gives the annotation that holds a root's name and uid. The runtime sets it on roots. A function sets it, with the
 * owner's uid, on a child that is a root when it has no owner.
 */
export function identityMark(name: string, uid: string): Record<string, string> {
  return { [IDENTITY_ANNOTATION]: `${name}/${uid}` };
}

/** Whether a root comes from a backup, and has not been Ready since: its annotation has its name and another uid. */
export function isRestored({ metadata: { name, uid, annotations } }: Obj): boolean {
  const mark = annotations?.[IDENTITY_ANNOTATION] ?? "";
  return mark.startsWith(`${name}/`) && mark !== `${name}/${uid}`;
}

/** Gives the uid that a restored root had in the backup. */
export function formerUidOf(root: Obj): string | undefined {
  return isRestored(root) ? root.metadata.annotations?.[IDENTITY_ANNOTATION]?.split("/")[1] : undefined;
}
