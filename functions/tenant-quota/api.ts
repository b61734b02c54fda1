import { defineApi } from "lull";
import { clusterKind, isRestored, type Obj } from "lull/kinds";
import {
  type Api,
  ageColumn,
  type Column,
  type Crd,
  type ObjectOf,
  readyColumn,
  reasonColumn,
  type TString,
  Type,
} from "lull/schema";

export const API_VERSION = "gems.kubegems.io/v1beta1";

export function text(description: string): TString {
  return Type.String({ description });
}

export function dateTime(description: string): TString {
  return Type.String({ format: "date-time", description });
}

export const lastUpdateTime = dateTime("When the rest of the status last changed.");

/** Shows `limits.RESOURCE` from a resource list in the status. */
export function limitColumn(name: string, field: string, resource: string): Column {
  return { name, type: "string", jsonPath: `.status.${field}.limits\\.${resource}` };
}

/** Declares one of KubeGems' kinds. Each is cluster-scoped, and shows Ready, Reason and Age after its own columns. */
export function defineKubeGemsApi<S extends Crd["schema"]>(
  kind: string,
  plural: string,
  crd: Crd<S>,
): Api<ObjectOf<S>> {
  const columns = [...(crd.columns ?? []), readyColumn, reasonColumn, ageColumn];
  return defineApi(clusterKind(API_VERSION, kind, plural), { ...crd, columns });
}

/**
 * Gives the spec for admission to store. An update or a restore leaves each `sticky` field as it was written: such a field
 * keeps its present value when it is dropped, and a stored default would look like a change.
 */
export function specToStore<S>(root: Obj & { spec?: S }, defaulted: S, sticky: (keyof S)[], isUpdate: boolean): S {
  const written = Object.fromEntries(sticky.map((field) => [field, root.spec?.[field]]));
  return { ...defaulted, ...((isUpdate || isRestored(root)) && written) };
}
