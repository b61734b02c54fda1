import type { Plan } from "../api/plan.ts";
import { IDENTITY_ANNOTATION, identityMark, isRestored } from "../api/restore.ts";
import type { Root } from "../api/root.ts";
import { RESTORE_WAIT, type Settings } from "../api/settings.ts";
import { isCreate, patch, type Write } from "../api/writes.ts";
import { keptStatus, notReady } from "../kube/conditions.ts";
import { keyFor, keyText, nameOf, type Obj, uidOf } from "../kube/objects.ts";
import { summarize } from "../util/text.ts";
import { timestamp } from "../util/values.ts";

/*
 * A backup tool brings objects back in any order. A root that comes first must not make its children anew, so a root
 * that has children is annotated with its name and uid. Under the same name and another uid, it has been restored.
 */

/** Whether the runtime annotates the roots of this kind. */
export function isMarkable({ owns = [], finalizer, hasChildren = false }: Root): boolean {
  return hasChildren || owns.length > 0 || finalizer?.name !== undefined;
}

/** Gives the annotations that a root lacks. */
export function missingMark(root: Obj): Record<string, string> | undefined {
  const mark = identityMark(nameOf(root), uidOf(root));
  return root.metadata.annotations?.[IDENTITY_ANNOTATION] === mark[IDENTITY_ANNOTATION] ? undefined : mark;
}

export function markWrite(def: Root, root: Obj): Write | undefined {
  const annotations = isMarkable(def) && missingMark(root);
  return annotations ? patch(def.kind, root, { metadata: { annotations } }) : undefined;
}

/** Gives the time until which a restored root waits for the rest of the backup, if that is still to come. */
export function restoreWaitOf(root: Obj, settings: Settings, now: Date): Date | undefined {
  if (!isRestored(root)) return undefined;
  const until = new Date(Date.parse(root.metadata.creationTimestamp ?? "") + settings.get(RESTORE_WAIT));
  return until > now ? until : undefined;
}

/** Replaces a plan that creates or deletes something, or has a write that `waitsForRestore`, with one that waits. */
export function heldForRestore(root: Obj, plan: Plan, until: Date): Plan {
  const held = plan.writes.filter((write) => isCreate(write) || write.op === "delete" || write.waitsForRestore);
  if (held.length === 0) return plan;
  const kinds = [...new Set(held.map(({ kind }) => kind.kind))];
  const [only] = held;
  const what = only && held.length === 1 && !only.guard ? keyText(keyFor(only.kind, only.at)) : summarize(kinds, ", ");
  const message =
    `This object comes from a backup, so lull waits until ${timestamp(until)} before it creates or deletes anything ` +
    `(${what}). Remove the annotation ${IDENTITY_ANNOTATION} to go on now`;
  const references = plan.status?.conditions.filter(({ type }) => type === "ResolvedRefs") ?? [];
  const conditions = [notReady("Restoring", message), ...references];
  return { writes: [], status: { ...keptStatus(root as { status?: object }), conditions }, wakeAt: until, polls: true };
}
