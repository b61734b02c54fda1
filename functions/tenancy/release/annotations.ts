import {
  CustomResourceDefinition,
  includesKind,
  type ManagedFields,
  type Manifest,
  Namespace,
  type Obj,
} from "lull/kinds";
import { FIELD_MANAGER } from "../api.ts";
import type { ObservedRelease } from "./observe.ts";
import type { ReleaseRecord } from "./record.ts";
import { HOOK, type Ref, type Rendered } from "./render.ts";

/* A release marks its objects with these annotations. Others can change them, so they are only hints: see ownership.ts. */

const CONTROLLER_ANNOTATION = "lull.dev/controller";
const RELEASE_ANNOTATION = "lull.dev/release";
export const REVISION_ANNOTATION = "lull.dev/revision";
export const RUN_ANNOTATION = "lull.dev/hook-run";
/** It names the operator, so that a release that loses its record is still rendered as the operator's. */
const ORIGIN_ANNOTATION = "lull.dev/taken-over-from";
export const ANNOTATIONS = [
  CONTROLLER_ANNOTATION,
  RELEASE_ANNOTATION,
  REVISION_ANNOTATION,
  RUN_ANNOTATION,
  ORIGIN_ANNOTATION,
];
export const OLD_MANAGER = "multi-tenancy-operator";
/** Helm marks a release's objects with these two. */
export const HELM_ANNOTATIONS = ["meta.helm.sh/release-namespace", "meta.helm.sh/release-name"];

export function annotationOf({ metadata }: Obj, key: string): string | undefined {
  return metadata.annotations?.[key];
}

export function annotated(
  body: Manifest,
  { root, recordName }: ObservedRelease,
  { revision, helm2 }: Pick<ReleaseRecord, "revision" | "helm2">,
  run?: string,
): Manifest {
  const annotations = {
    ...body.metadata.annotations,
    [CONTROLLER_ANNOTATION]: controllerText(root),
    [RELEASE_ANNOTATION]: recordName,
    [REVISION_ANNOTATION]: String(revision),
    ...(run && { [RUN_ANNOTATION]: run }),
    ...(helm2 && { [ORIGIN_ANNOTATION]: OLD_MANAGER }),
  };
  return { ...body, metadata: { ...body.metadata, annotations } };
}

/** Names the release that holds an object, as `namespace/controller/record`. */
export function holderOf(live: Obj): string | undefined {
  const controller = annotationOf(live, CONTROLLER_ANNOTATION);
  return controller === undefined ? undefined : `${controller}/${annotationOf(live, RELEASE_ANNOTATION) ?? ""}`;
}

/** Names the Helm release whose marks an object has, as `namespace/name`. */
export function helmReleaseOf(live: Obj): string | undefined {
  const parts = HELM_ANNOTATIONS.map((key) => annotationOf(live, key));
  return parts.every(Boolean) ? parts.join("/") : undefined;
}

export function asHolder({ root, recordName }: ObservedRelease): string {
  return `${controllerText(root)}/${recordName}`;
}

/** Says whether an object is marked as a hook's. It is then no part of a release, and only its own policy deletes it. */
export function hasHookMark(object: Obj): boolean {
  return annotationOf(object, HOOK) !== undefined || annotationOf(object, RUN_ANNOTATION) !== undefined;
}

export function hasKeepMark(object: Obj): boolean {
  return annotationOf(object, "helm.sh/resource-policy")?.trim().toLowerCase() === "keep";
}

export function hasOldManager({ metadata }: Obj): boolean {
  return metadata.managedFields?.some(({ manager }) => manager === OLD_MANAGER) ?? false;
}

/** Says whether the old operator has made the object, even if lull has held it since. */
export function isOperators(live: Obj): boolean {
  return annotationOf(live, ORIGIN_ANNOTATION) === OLD_MANAGER || (hasOldManager(live) && !holderOf(live));
}

/** Says whether an entry of `managedFields` has the old operator's fields. lull has them after a takeover. */
export function isOperatorsEntry({ manager, operation }: ManagedFields): boolean {
  return manager === OLD_MANAGER || (manager === FIELD_MANAGER && operation === "Apply");
}

/** Says whether an entry of `managedFields` is the old operator's, Helm's, or that of a tool that restored the object. */
export function isFormerManager({ manager, operation, fieldsV1 }: ManagedFields): boolean {
  if (manager === FIELD_MANAGER && operation === "Apply") return false;
  if (manager === OLD_MANAGER || manager === "helm") return true;
  // Helm's manager is named after its program, which may be `helm3` or one that embeds Helm.
  const fields = JSON.stringify(fieldsV1 ?? {});
  return [RELEASE_ANNOTATION, ...HELM_ANNOTATIONS].some((key) => fields.includes(`"f:${key}"`));
}

/** Says whether the chart's object is never pruned: it holds others, or the chart asks to keep it. */
export function isSpared(item: Rendered): boolean {
  return holdsOthers(item) || hasHookMark(item.body) || hasKeepMark(item.body);
}

/** Says whether deleting the object would delete others with it. */
export function holdsOthers(ref: Ref): boolean {
  return includesKind([Namespace, CustomResourceDefinition], ref.kind);
}

export function controllerText({ metadata }: Obj): string {
  return `${metadata.namespace}/${metadata.name}`;
}
