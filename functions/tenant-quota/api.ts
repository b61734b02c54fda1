import {
  type Api,
  ageColumn,
  type Crd,
  clusterKind,
  defineApi,
  type ObjectOf,
  readyColumn,
  reasonColumn,
  Type,
} from "../../shared/index.ts";

export const API_VERSION = "gems.kubegems.io/v1beta1";

export const dateTime = Type.String({ format: "date-time" });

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
 * Gives the spec for admission to store. An update leaves each `sticky` field as its author wrote it: such a field
 * keeps its present value when it is dropped, and a stored default would look like a change.
 */
export function specToStore<S>(written: S | undefined, defaulted: S, sticky: (keyof S)[], isUpdate: boolean): S {
  return { ...defaulted, ...(isUpdate && Object.fromEntries(sticky.map((field) => [field, written?.[field]]))) };
}
