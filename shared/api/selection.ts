import { metadataOf } from "../kube/kinds.ts";
import { type Kind, type NamespacedName, type Obj, sameKind } from "../kube/objects.ts";
import type { Query, Reader } from "../kube/reader.ts";
import { isEmptySelector, matches } from "../kube/selectors.ts";
import type { Context } from "./context.ts";
import { isSingleton } from "./crd.ts";
import type { Root } from "./root.ts";
import { ROOT_SELECTOR, type Settings } from "./settings.ts";

/* With LULL_ROOT_SELECTOR, lull acts only on the roots whose labels match. The others are unselected. */

export const UNSELECTED = "Unselected";

export function selectsAll(settings: Settings): boolean {
  return isEmptySelector(settings.get(ROOT_SELECTOR));
}

/** Says whether a root's own labels match the setting LULL_ROOT_SELECTOR. */
export function isSelected({ metadata }: Pick<Obj, "metadata">, settings: Settings): boolean {
  return matches(settings.get(ROOT_SELECTOR), metadata.labels);
}

/** Whether a root is unselected by its own labels. A singleton has none, and a delegated root follows its owner. */
export function isUnselected(def: Pick<Root, "kind" | "delegate">, root: Obj, settings: Settings): boolean {
  return !isSingleton(def.kind) && !def.delegate?.(root) && !isSelected(root, settings);
}

/** Whether lull leaves a root alone. For a delegated root, it reads the owner, which is among `siblings`. */
export async function isLeftAlone(
  { delegate, siblings = [] }: Pick<Root, "delegate" | "siblings">,
  root: Obj,
  { read, settings }: Pick<Context, "read" | "settings">,
): Promise<boolean> {
  if (selectsAll(settings)) return false;
  const to = delegate?.(root);
  const kind = to && siblings.find((each) => sameKind(each.kind, to))?.kind;
  const owner = to && kind && (await read.get(metadataOf(kind), to));
  return !isSelected(owner ?? root, settings);
}

/** Gives a reader for which the unselected roots of one kind do not exist. */
export function withoutUnselected(rootKind: Kind<unknown>, { read, settings }: Context): Reader {
  if (selectsAll(settings)) return read;
  const isHidden = (kind: Kind<unknown>, object: unknown): boolean =>
    sameKind(kind, rootKind) && !isSelected(object as Obj, settings);
  return {
    ...read,
    async get<T>(kind: Kind<T>, at: NamespacedName): Promise<T | undefined> {
      const object = await read.get(kind, at);
      return object && isHidden(kind, object) ? undefined : object;
    },
    list: <T, R = T>(kind: Kind<T>, query?: Query, pick?: (item: T) => R | undefined): Promise<R[]> =>
      read.list(kind, { ...query, shared: undefined }, (item) =>
        isHidden(kind, item) ? undefined : pick ? pick(item) : (item as T & R),
      ),
  };
}
