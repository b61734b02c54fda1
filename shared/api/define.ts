import { type Key, type Kind, type Manifest, sameKind, uniqueKinds } from "../kube/objects.ts";
import type { Selector } from "../kube/selectors.ts";
import type { Context } from "./context.ts";
import { type Api, isApi } from "./crd.ts";
import type { Feature } from "./features.ts";
import type { ReconcileHooks } from "./hooks.ts";
import { mistakesIn } from "./mistakes.ts";
import type { AdmissionPolicy } from "./policy.ts";
import type { Root } from "./root.ts";
import type { Setting, Settings } from "./settings.ts";
import type { Upstream } from "./upstream.ts";
import { allWatches, kindsOf } from "./watches.ts";

/** A function. Its CRDs, RBAC, watches, Triggers and webhooks are derived from this declaration. */
export interface FunctionDef {
  name: string;
  roots: Root[];
  /** What it needs beyond reading its roots, writing their status and finalizers, and managing what they own. */
  rbac?: RbacRule[];
  settings?: Setting<unknown>[];
  /** The parts that can be turned on or off. Their settings need not be listed in `settings`. */
  features?: Feature[];
  /** The roots of the features that are off. Only their CRDs are installed. */
  idleRoots?: Root[];
  policies?(settings: Settings): AdmissionPolicy[];
  /** Selects the ClusterRoleBindings that it makes and that are safe only under its policies. An uninstall deletes them. */
  guardedBindings?: Selector;
  /** Gives the groups of each user that it impersonates. With none, the API server chooses them. */
  impersonatedGroups?(settings: Settings): string[];
  routes?: Route[];
  hooks?: ReconcileHooks;
  /** Further objects that belong to its install. */
  manifests?: Manifest[];
  /** The container's memory limit. The default is 256Mi. */
  memory?: string;
  /** How many passes may run at once. The default is 16. More suit passes that mostly wait for shared lists. */
  maxPasses?: number;
  replaces?: Upstream;
}

/** A right that a function needs beyond those that its roots imply. */
export interface RbacRule {
  kind: Kind<unknown>;
  verbs: string[];
  subresource?: string;
  names?: string[];
  /** A namespace that the install creates, or the setting that names one. Without it the rule is cluster-wide. */
  namespace?: string | Setting<string>;
}

/** A GET route that the function serves. */
export interface Route {
  /** An express path, such as `/hosts/:node`. */
  path: string;
  /** What the caller's token must be allowed to do. */
  needs: { verb: string; kind: Kind<unknown> };
  /** Gives the answer as plain text. Undefined gives a 404. */
  get(params: Record<string, string>, ctx: Context): Promise<string | undefined>;
}

/** Declares a function. It throws if the declaration cannot work, and names the first mistake. */
export function defineFunction(definition: FunctionDef): FunctionDef {
  const [mistake] = mistakesIn(definition);
  if (mistake) throw new Error(`function ${definition.name}: ${mistake}`);
  const siblings = definition.roots.map(({ kind, delegate }) => ({ kind, delegate }));
  const roots = definition.roots.map((root) => ({
    ...root,
    siblings,
    watches: allWatches(root, rootKinds(definition)),
  }));
  const { settings = [], features = [] } = definition;
  return { ...definition, roots, settings: [...settings, ...features.map(({ setting }) => setting)] };
}

export function rootKinds(fn: FunctionDef): Kind<unknown>[] {
  return fn.roots.map(({ kind }) => kind);
}

/** Lists every kind whose events the function handles. */
export function declaredKinds(fn: FunctionDef): Kind<unknown>[] {
  return [...rootKinds(fn), ...fn.roots.flatMap(({ watches = [] }) => watches.flatMap(kindsOf))];
}

/** Lists the custom kinds whose CRDs the function installs: those of its roots and of their children. */
export function apisOf({ roots, idleRoots = [] }: FunctionDef): Api<unknown>[] {
  const all = [...roots, ...idleRoots];
  return uniqueKinds([...all.map(({ kind }) => kind), ...all.flatMap(({ owns = [] }) => owns)]).filter(isApi);
}

/** Finds the root that a key belongs to. */
export function rootFor(fn: FunctionDef, key: Key): Root {
  const root = fn.roots.find(({ kind }) => sameKind(kind, key));
  if (!root) throw new Error(`${key.kind} is not a root kind of ${fn.name}`);
  return root;
}
