import { ApiError } from "./errors.ts";
import type { Kind, NamespacedName } from "./objects.ts";

/** Whether an object could have this name. Any other text would change the meaning of a path. */
export function isPathSegment(text: string): boolean {
  return text !== "" && text !== "." && text !== ".." && !/[/%]/.test(text);
}

function segment(text: string): string {
  if (!isPathSegment(text)) throw new ApiError(400, `${JSON.stringify(text)} cannot be a name in Kubernetes`);
  return encodeURIComponent(text);
}

export function groupVersionPath(apiVersion: string): string {
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion.split("/").map(segment).join("/")}`;
}

export function collectionPath(kind: Kind<unknown>, namespace?: string): string {
  const scope = kind.namespaced && namespace !== undefined ? `/namespaces/${segment(namespace)}` : "";
  return `${groupVersionPath(kind.apiVersion)}${scope}/${segment(kind.plural)}`;
}

export function objectPath(kind: Kind<unknown>, { namespace = "", name }: NamespacedName): string {
  return `${collectionPath(kind, namespace)}/${segment(name)}`;
}

/** The Accept header that asks for no more of a kind than it reads. */
export function acceptFor(kind: Kind<unknown>, suffix: "" | "List" = ""): string | undefined {
  return kind.metadataOnly ? `application/json;as=PartialObjectMetadata${suffix};g=meta.k8s.io;v=v1` : undefined;
}
