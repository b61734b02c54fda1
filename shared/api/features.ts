import { includesKind, type Kind, type Manifest } from "../kube/objects.ts";
import type { FunctionDef, RbacRule } from "./define.ts";
import type { Root } from "./root.ts";
import type { Setting, Settings } from "./settings.ts";
import { kindsOf } from "./watches.ts";

/** A part of a function that a setting turns on or off. The install has its rights only while it is on. */
export interface Feature {
  /** The name by which `lull manifests --without` turns it off. */
  name?: string;
  setting: Setting<boolean>;
  /** The kinds that only this feature uses. Their roots, watches, rights and admission rules go with it. */
  kinds?: Kind<unknown>[];
  rbac?: RbacRule[];
  /** Further objects that belong to its install. */
  manifests?: Manifest[];
}

/** Gives a function as it runs under these settings. It keeps every CRD, since pruning one would delete its objects. */
export function withFeatures(declared: FunctionDef, settings: Settings): FunctionDef {
  const fn = withNamedWatches(declared, settings);
  const { features = [], roots, rbac = [], manifests = [] } = fn;
  if (features.length === 0) return fn;
  const on = features.filter(({ setting }) => settings.get(setting));
  const unused = features.flatMap((feature) => (on.includes(feature) ? [] : (feature.kinds ?? [])));
  const isUsed = (kind: Kind<unknown>): boolean => !includesKind(unused, kind);
  return {
    ...fn,
    features: [],
    idleRoots: roots.filter(({ kind }) => !isUsed(kind)),
    roots: roots.filter(({ kind }) => isUsed(kind)).map((root) => using(root, isUsed)),
    rbac: [...rbac.filter(({ kind }) => isUsed(kind)), ...on.flatMap((feature) => feature.rbac ?? [])],
    manifests: [...manifests, ...on.flatMap((feature) => feature.manifests ?? [])],
  };
}

function withNamedWatches(fn: FunctionDef, settings: Settings): FunctionDef {
  if (!fn.roots.some(({ watchesBy }) => watchesBy)) return fn;
  const named = fn.roots.map(({ watchesBy }) => watchesBy?.(settings) ?? []);
  const rights = named
    .flat()
    .flatMap(kindsOf)
    .map((kind) => ({ kind, verbs: ["get", "list"] }));
  return {
    ...fn,
    roots: fn.roots.map(({ watchesBy: _watchesBy, watches = [], ...root }, i) => ({
      ...root,
      watches: [...watches, ...(named[i] ?? [])],
    })),
    rbac: [...(fn.rbac ?? []), ...rights],
  };
}

function using(root: Root, isUsed: (kind: Kind<unknown>) => boolean): Root {
  const { watches = [], admissionRules = [] } = root;
  return {
    ...root,
    watches: watches
      .map((watch) => ({ ...watch, kind: kindsOf(watch).filter(isUsed) }))
      .filter(({ kind }) => kind.length > 0),
    admissionRules: admissionRules.filter(({ rbac = [] }) => rbac.every(({ kind }) => isUsed(kind))),
  };
}
