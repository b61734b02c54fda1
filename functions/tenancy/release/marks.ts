import {
  CustomResourceDefinition,
  type Manifest,
  Namespace,
  type NamespacedName,
  type Obj,
} from "../../../shared/index.ts";
import type { Controller } from "../api.ts";
import type { Failure } from "../failure.ts";
import { HOOK, type Item, isKind, type Ref, refText } from "./render.ts";

/* The annotations by which a release knows its objects, and what it may do to those that lack them. */

const CONTROLLER_MARK = "lull.dev/controller";
const RELEASE_MARK = "lull.dev/release";
export const REVISION_MARK = "lull.dev/revision";
export const RUN_MARK = "lull.dev/hook-run";
export const MARKS = [CONTROLLER_MARK, RELEASE_MARK, REVISION_MARK, RUN_MARK];
export const OLD_MANAGER = "multi-tenancy-operator";

/** One release's claim on objects. */
export interface Claimant {
  root: Controller;
  /** The name of its record. */
  name: string;
  /** Of the other releases whose marks it has met, those that no Controller has any more. See `claimOn`. */
  lapsed: string[];
}

export function markOn({ metadata }: Obj, mark: string): string | undefined {
  return metadata.annotations?.[mark];
}

export function marked(body: Manifest, { root, name }: Claimant, revision: number, run?: string): Manifest {
  const annotations = {
    ...body.metadata.annotations,
    [CONTROLLER_MARK]: controllerText(root.metadata),
    [RELEASE_MARK]: name,
    [REVISION_MARK]: String(revision),
    ...(run && { [RUN_MARK]: run }),
  };
  return { ...body, metadata: { ...body.metadata, annotations } };
}

export function isOurs(live: Obj, { root, name }: Omit<Claimant, "lapsed">): boolean {
  return holderOf(live) === controllerText(root.metadata) && markOn(live, RELEASE_MARK) === name;
}

/** The Controller whose marks an object bears, as `namespace/name`. */
function holderOf(live: Obj): string | undefined {
  return markOn(live, CONTROLLER_MARK);
}

/** The release whose marks an object bears, as `namespace/controller/record`. */
export function claimOn(live: Obj): string | undefined {
  const holder = holderOf(live);
  return holder === undefined ? undefined : `${holder}/${markOn(live, RELEASE_MARK) ?? ""}`;
}

export function claimOf({ root, name }: Claimant): string {
  return `${controllerText(root.metadata)}/${name}`;
}

/** Such an object is no part of its release, and only its `hook-delete-policy` deletes it. Either mark tells. */
export function isMadeByHook(live: Obj): boolean {
  return markOn(live, HOOK) !== undefined || markOn(live, RUN_MARK) !== undefined;
}

export function hasOldManager({ metadata }: Obj): boolean {
  return metadata.managedFields?.some(({ manager }) => manager === OLD_MANAGER) ?? false;
}

/** Why a release may not write to an object, if it may not. */
export function conflictOver(item: Item, live: Obj | undefined, claimant: Claimant): Failure | undefined {
  if (!live || isOurs(live, claimant)) return undefined;
  const holder = holderOf(live);
  const hasLapsed = claimant.lapsed.includes(claimOn(live) ?? "");
  if ((holder === undefined || hasLapsed) && claimant.root.spec?.adoptExisting) return undefined;
  // A removed release leaves its hooks' objects behind, which must not block the next install.
  if (hasLapsed && isMadeByHook(live) && isMadeByHook(item.body)) return undefined;
  if (holder === undefined && hasOldManager(live)) return undefined;
  const message =
    holder === undefined
      ? `${refText(item)} exists, and lull did not make it: delete it, or set adoptExisting`
      : `${refText(item)} belongs to another release, of Controller ${holder}`;
  return { state: "Conflict", message };
}

/** Never pruned: too much would go with it, a hook made it, or the chart asks for that. */
export function isSpared(ref: Ref, live: Obj): boolean {
  return (
    holdsOthers(ref) || isMadeByHook(live) || markOn(live, "helm.sh/resource-policy")?.trim().toLowerCase() === "keep"
  );
}

export function holdsOthers(ref: Ref): boolean {
  return isKind(ref, Namespace) || isKind(ref, CustomResourceDefinition);
}

export function controllerText({ namespace, name }: NamespacedName): string {
  return `${namespace}/${name}`;
}
