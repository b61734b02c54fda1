import type { Obj } from "../../shared/index.ts";

/**
 * The spec for admission to store: `defaulted`, except that an update leaves each of `sticky` as its author wrote it.
 * Those fields keep their present value when they are dropped, and a stored default would look like a change.
 */
export function specToStore<S extends object>(root: Obj & { spec: S }, defaulted: S, sticky: (keyof S)[]): S {
  const isUpdate = Boolean(root.metadata.resourceVersion);
  return { ...defaulted, ...(isUpdate && Object.fromEntries(sticky.map((field) => [field, root.spec[field]]))) };
}
