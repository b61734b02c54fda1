import type { Obj } from "../kube/objects.ts";
import { MARK_DOMAIN } from "./install.ts";

/** The annotation by which a restored root is told from a new one. */
export const IDENTITY_ANNOTATION: string = `${MARK_DOMAIN}/identity`;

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
