import { groupOf } from "lull/kinds";
import { userOf } from "lull/schema";
import { FUNCTION_NAME } from "../labels.ts";
import { Tenant } from "../tenant/api.ts";

/* Pieces of CEL that tenant-quota's policies share. `object` is null for a delete, and `oldObject` for a create. */

export const BY_LULL = { "from-tenant-quota": `request.userInfo.username == '${userOf(FUNCTION_NAME)}'` };

/** Gives an object's labels or annotations, which are empty if there is no object. */
export function mapOn(object: string, field: "labels" | "annotations"): string {
  return `(${object} == null ? {} : ${object}.metadata.?${field}.orValue({}))`;
}

/** These variables hold the labels and annotations from before and after a request. */
export const MAPS = {
  labels: mapOn("object", "labels"),
  annotations: mapOn("object", "annotations"),
  oldLabels: mapOn("oldObject", "labels"),
  oldAnnotations: mapOn("oldObject", "annotations"),
};

/** Says whether a request leaves some labels or annotations alone. It needs MAPS, and `keys` is an expression. */
export function keeps(field: "labels" | "annotations", keys: string): string {
  const old = field === "labels" ? "oldLabels" : "oldAnnotations";
  return `${keys}.all(key, variables.${field}[?key] == variables.${old}[?key])`;
}

/** Says whether an object exists, and has an owner of one of tenant-quota's kinds. */
export function hasTenantOwner(object: string): string {
  const owners = `${object}.metadata.?ownerReferences.orValue([])`;
  return `(${object} != null && ${owners}.exists(owner, owner.apiVersion.startsWith('${groupOf(Tenant)}/')))`;
}

export function listOf(texts: readonly string[]): string {
  return JSON.stringify(texts);
}
