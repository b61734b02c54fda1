import { CustomResourceDefinition, includesKind, type Manifest, Namespace, type Obj } from "../../../shared/index.ts";
import type { Failure } from "../failure.ts";
import type { ObservedRelease } from "./observe.ts";
import { HOOK, type Ref, type Rendered, refText } from "./render.ts";

/* A release knows its objects by these annotations. This file also says what it may do to objects that lack them. */

const CONTROLLER_ANNOTATION = "lull.dev/controller";
const RELEASE_ANNOTATION = "lull.dev/release";
export const REVISION_ANNOTATION = "lull.dev/revision";
export const RUN_ANNOTATION = "lull.dev/hook-run";
export const ANNOTATIONS = [CONTROLLER_ANNOTATION, RELEASE_ANNOTATION, REVISION_ANNOTATION, RUN_ANNOTATION];
export const OLD_MANAGER = "multi-tenancy-operator";

export function annotationOf({ metadata }: Obj, key: string): string | undefined {
  return metadata.annotations?.[key];
}

export function annotated(
  body: Manifest,
  { root, recordName }: ObservedRelease,
  revision: number,
  run?: string,
): Manifest {
  const annotations = {
    ...body.metadata.annotations,
    [CONTROLLER_ANNOTATION]: controllerText(root),
    [RELEASE_ANNOTATION]: recordName,
    [REVISION_ANNOTATION]: String(revision),
    ...(run && { [RUN_ANNOTATION]: run }),
  };
  return { ...body, metadata: { ...body.metadata, annotations } };
}

export function isOurs(live: Obj, { root, recordName }: ObservedRelease): boolean {
  return (
    annotationOf(live, CONTROLLER_ANNOTATION) === controllerText(root) &&
    annotationOf(live, RELEASE_ANNOTATION) === recordName
  );
}

/** Names the release that holds an object, as `namespace/controller/record`. */
export function holderOf(live: Obj): string | undefined {
  const controller = annotationOf(live, CONTROLLER_ANNOTATION);
  return controller === undefined ? undefined : `${controller}/${annotationOf(live, RELEASE_ANNOTATION) ?? ""}`;
}

export function asHolder({ root, recordName }: ObservedRelease): string {
  return `${controllerText(root)}/${recordName}`;
}

/** Says whether a hook made the object. It is then no part of the release, and only `hook-delete-policy` deletes it. */
export function isMadeByHook(live: Obj): boolean {
  return annotationOf(live, HOOK) !== undefined || annotationOf(live, RUN_ANNOTATION) !== undefined;
}

export function hasOldManager({ metadata }: Obj): boolean {
  return metadata.managedFields?.some(({ manager }) => manager === OLD_MANAGER) ?? false;
}

/** Says why a release may not write to an object. */
export function conflictOver(item: Rendered, live: Obj | undefined, release: ObservedRelease): Failure | undefined {
  if (!live || isOurs(live, release)) return undefined;
  const controller = annotationOf(live, CONTROLLER_ANNOTATION);
  const isLetGo = release.formerHolders.includes(holderOf(live) ?? "");
  if ((controller === undefined || isLetGo) && release.root.spec?.adoptExisting) return undefined;
  // A removed release leaves its hooks' objects behind, which must not block the next install.
  if (isLetGo && isMadeByHook(live) && isMadeByHook(item.body)) return undefined;
  if (controller === undefined && hasOldManager(live)) return undefined;
  const message =
    controller === undefined
      ? `${refText(item)} exists, and lull did not make it: delete it, or set adoptExisting`
      : `${refText(item)} belongs to another release, of Controller ${controller}`;
  return { state: "Conflict", message };
}

/** Says whether an object is never pruned: it holds others, a hook made it, or the chart asks to keep it. */
export function isSpared(ref: Ref, live: Obj): boolean {
  return (
    holdsOthers(ref) ||
    isMadeByHook(live) ||
    annotationOf(live, "helm.sh/resource-policy")?.trim().toLowerCase() === "keep"
  );
}

/** Says whether deleting the object would delete others with it. */
export function holdsOthers(ref: Ref): boolean {
  return includesKind([Namespace, CustomResourceDefinition], ref.kind);
}

export function controllerText({ metadata }: Obj): string {
  return `${metadata.namespace}/${metadata.name}`;
}
