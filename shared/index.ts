/* All that a function may import. */

export { type Static, Type } from "@sinclair/typebox";
export {
  type Api,
  ageColumn,
  type Column,
  defineApi,
  fixed,
  type ObjectOf,
  type OlderVersion,
  readyColumn,
  reasonColumn,
  schemaFaults,
} from "./api.ts";
export { mapLimit, Slots } from "./concurrency.ts";
export * from "./define.ts";
export { identityOf, SYSTEM_NAMESPACE } from "./install.ts";
export type { ClusterAccess } from "./kube/config.ts";
export { Forbidden, messageOf } from "./kube/errors.ts";
export * from "./kube/kinds.ts";
export * from "./kube/lookup.ts";
export * from "./kube/objects.ts";
export type { Query, Reader } from "./kube/reader.ts";
export * from "./model/conditions.ts";
export * from "./model/differences.ts";
export * from "./model/names.ts";
export * from "./model/owners.ts";
export * from "./model/protected.ts";
export * from "./model/quantity.ts";
export * from "./model/schema.ts";
export * from "./model/selectors.ts";
export * from "./model/values.ts";
export * from "./model/writes.ts";
export { isCrdLeaving } from "./pass/finalizer.ts";
export { defineSetting, listOf, NODE_EVENTS, namespaceList, type Setting, textThat } from "./settings.ts";

/** On demand, since loading the parser would slow every function's start. */
export const loadYaml = (): Promise<typeof import("./yaml.ts")> => import("./yaml.ts");
