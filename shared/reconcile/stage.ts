import { isApi, isSingleton, validateSchema } from "../api/crd.ts";
import type { Root } from "../api/root.ts";
import { isUnselected } from "../api/selection.ts";
import type { Settings } from "../api/settings.ts";
import { isPaused } from "../kube/conditions.ts";
import { isTerminating, type Key, type NamespacedName, type Obj } from "../kube/objects.ts";
import type { Reader } from "../kube/reader.ts";
/** The state of a root that decides what a round does. */
export type Stage =
  | { is: "delegated"; to: Key }
  /** Its labels do not match LULL_ROOT_SELECTOR, so it gets no write at all. */
  | { is: "unselected" }
  | { is: "paused" }
  | { is: "terminating" }
  /** A `malformed` root breaks its schema, so none of the function's code may see it. */
  | { is: "invalid"; errors: string[]; malformed: boolean }
  | { is: "live" };

export function singletonRoot({ kind: { apiVersion, kind } }: Root): Obj {
  return { apiVersion, kind, metadata: { name: kind } };
}

export async function getRoot(def: Root, at: NamespacedName, read: Reader): Promise<Obj | undefined> {
  return isSingleton(def.kind) ? singletonRoot(def) : read.get(def.kind, at);
}

export async function stageOf(def: Root, root: Obj, settings: Settings): Promise<Stage> {
  const to = def.delegate?.(root);
  if (to) return { is: "delegated", to };
  if (isUnselected(def, root, settings)) return { is: "unselected" };
  if (isPaused(root)) return { is: "paused" };
  if (isTerminating(root)) return { is: "terminating" };
  const malformed = isApi(def.kind) ? await validateSchema(def.kind, root) : [];
  if (malformed.length > 0) return { is: "invalid", errors: malformed, malformed: true };
  const errors = def.validate?.(root, settings) ?? [];
  return errors.length > 0 ? { is: "invalid", errors, malformed: false } : { is: "live" };
}

/** Whether a root is selected, is neither paused, delegated nor terminating, and fits its schema. It may still be invalid. */
export function isWellFormed(stage: Stage): boolean {
  return stage.is === "live" || (stage.is === "invalid" && !stage.malformed);
}

/** Whether the function observes a root in this stage, and so needs the events of its watches. */
export function isObserved(def: Root, stage: Stage): boolean {
  return stage.is === "live" || stage.is === "terminating" || (isWellFormed(stage) && def.invalid?.plan !== undefined);
}
