import { CustomResourceDefinition, type Manifest, Namespace, type Obj, type Place } from "../../../shared/index.ts";
import type { Controller } from "../api.ts";
import type { Failure } from "../failure.ts";
import { isKind, type Ref, refText } from "./render.ts";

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
  /** Of the other Controllers whose marks it has met, those that no longer exist. */
  goneControllers: string[];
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

export function isOurs(live: Obj, { root, name }: Omit<Claimant, "goneControllers">): boolean {
  return holderOf(live) === controllerText(root.metadata) && markOn(live, RELEASE_MARK) === name;
}

/** The Controller whose marks an object bears, as `namespace/name`. */
export function holderOf(live: Obj): string | undefined {
  return markOn(live, CONTROLLER_MARK);
}

export function hasOldManager({ metadata }: Obj): boolean {
  return metadata.managedFields?.some(({ manager }) => manager === OLD_MANAGER) ?? false;
}

/** Why a release may not write to an object, if it may not. */
export function conflictOver(ref: Ref, live: Obj | undefined, claimant: Claimant): Failure | undefined {
  if (!live || isOurs(live, claimant)) return undefined;
  const holder = holderOf(live);
  const isFree = holder === undefined || claimant.goneControllers.includes(holder);
  if (isFree && claimant.root.spec?.adoptExisting) return undefined;
  if (holder === undefined && hasOldManager(live)) return undefined;
  const message =
    holder === undefined
      ? `${refText(ref)} exists, and lull did not make it: delete it, or set adoptExisting`
      : `${refText(ref)} belongs to another release, of Controller ${holder}`;
  return { state: "Conflict", message };
}

/** Never deleted: too much would go with it, or the chart asks for that. */
export function isSpared(ref: Ref, live: Obj): boolean {
  return holdsOthers(ref) || markOn(live, "helm.sh/resource-policy")?.trim().toLowerCase() === "keep";
}

export function holdsOthers(ref: Ref): boolean {
  return isKind(ref, Namespace) || isKind(ref, CustomResourceDefinition);
}

function controllerText({ namespace, name }: Place): string {
  return `${namespace}/${name}`;
}
