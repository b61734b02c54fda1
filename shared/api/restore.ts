export const IDENTITY_ANNOTATION = "lull.dev/identity";

/**
 * Gives the annotation by which the runtime knows a root that was restored: its name, and a uid that is not its own.
 * The runtime sets it on roots. A function sets it, with the owner's uid, on a child that is a root when it has no owner.
 */
export function identityMark(name: string, uid: string): Record<string, string> {
  return { [IDENTITY_ANNOTATION]: `${name}/${uid}` };
}
