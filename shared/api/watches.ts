import { guessedPlural, metadataOf } from "../kube/kinds.ts";
import { getAll } from "../kube/lookup.ts";
import {
  includesKind,
  type Key,
  type Kind,
  keyFor,
  kindId,
  type NamespacedName,
  type Obj,
  placeOf,
  sameKind,
  uniqueKeys,
  uniqueKinds,
} from "../kube/objects.ts";
import { controllerOf } from "../kube/owners.ts";
import { groupBy } from "../util/values.ts";
import type { Context } from "./context.ts";
import { asStored } from "./labelled.ts";
import type { Root } from "./root.ts";

export type Change = "add" | "update" | "delete";

/** A batch of changed objects from one namespace. They may be gone or relabelled by now. */
export interface Changed {
  namespace?: string;
  keys: Key[];
  names: string[];
}

/** Says which changes to other objects reconcile a root. */
export interface Watch<T = Obj> {
  kind: Kind<unknown> | Kind<unknown>[];
  /** The changes that matter. The default is all three. */
  on?: Change[];
  /**
   * Says whether a root needs these events now, or lists the namespaces from which it does. `true`, the default, means
   * the root's own namespace, or every namespace for a cluster-scoped root. The function sleeps through other events.
   */
  when?(root: T, ctx: Context): boolean | string[] | Promise<boolean | string[]>;
  /** Names the roots to reconcile. It must also find the root of an object that is gone. */
  toRoots(changed: Changed, ctx: Context): NamespacedName[] | Promise<NamespacedName[]>;
  /** The least time between two batches from one namespace. Set it for kinds that never fall quiet. */
  minGapMs?: number;
}

/** Events that some root needs. Without `namespace` or `on`, it needs them all. */
export interface Interest {
  kind: Kind<unknown>;
  namespace?: string;
  on?: Change[];
}

/** The watches of a function that name the same kinds. They map each batch together, and share a context. */
export interface WatchGroup {
  kinds: Kind<unknown>[];
  minGapMs: number;
  toRoots(keys: Key[], ctx: Context): Promise<Key[]>;
}

export function kindsOf({ kind }: Pick<Watch, "kind">): Kind<unknown>[] {
  return [kind].flat();
}

export function isWatchable(kind: Kind<unknown>): boolean {
  return guessedPlural(kind.kind) === kind.plural;
}

/** Lists a root's own watches and those that `owns` implies. Events about `rootKinds` always arrive, unasked. */
export function allWatches({ kind, owns = [], watches = [] }: Root, rootKinds: Kind<unknown>[]): Watch[] {
  const unmapped = owns.filter((child) => !includesKind(watches.flatMap(kindsOf), child));
  return [...watches, ...unmapped.map((child) => childWatch(kind, child))].map((watch) =>
    kindsOf(watch).every((each) => includesKind(rootKinds, each)) ? { ...watch, when: () => false } : watch,
  );
}

/** Maps a child to its owner. One that is gone or has another owner may concern any root of its namespace. */
function childWatch(owner: Kind<unknown>, child: Kind<unknown>): Watch {
  return {
    kind: child,
    async toRoots({ namespace, names }, { read }) {
      const references = await getAll(read, metadataOf(child), { namespace, names }, controllerOf);
      const owners = references.filter((reference) => sameKind(reference, owner));
      return owners.length < names.length
        ? read.list(metadataOf(owner), { namespace }, placeOf)
        : owners.map(({ name }) => ({ namespace, name }));
    },
  };
}

/** Lists the events that a root needs. It looks only at the stored root, so the sweep can ask without a pass. */
export async function interestsOf({ watches = [] }: Root, root: Obj, ctx: Context): Promise<Interest[]> {
  const lists = watches.map(async (watch) => {
    const wanted = (await watch.when?.(asStored(root), ctx)) ?? true;
    const namespaces = wanted === true ? [root.metadata.namespace] : wanted || [];
    return namespaces.flatMap((namespace) => kindsOf(watch).map((kind) => ({ kind, namespace, on: watch.on })));
  });
  return (await Promise.all(lists)).flat();
}

export function watchGroupsOf(roots: Root[]): WatchGroup[] {
  const all = roots.flatMap(({ kind, watches = [] }) => watches.map((watch) => ({ kind, watch })));
  return [...groupBy(all, ({ watch }) => kindsOf(watch).map(kindId).sort().join()).values()].map((same) => ({
    kinds: uniqueKinds(same.flatMap(({ watch }) => kindsOf(watch))),
    minGapMs: Math.max(...same.map(({ watch }) => watch.minGapMs ?? 0)),
    async toRoots(keys, ctx) {
      const changed = { namespace: keys[0]?.namespace, keys, names: keys.map(({ name }) => name) };
      const lists = same.map(async ({ kind, watch }) =>
        (await watch.toRoots(changed, ctx)).map((at) => keyFor(kind, at)),
      );
      return uniqueKeys((await Promise.all(lists)).flat());
    },
  }));
}
