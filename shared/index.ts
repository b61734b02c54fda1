/* All that a function may import. */

export { type Static, Type } from "@sinclair/typebox";
export { type AdmissionRule, defineRule, type RootAdmission } from "./api/admission.ts";
export * from "./api/batch.ts";
export * from "./api/children.ts";
export * from "./api/context.ts";
export * from "./api/crd.ts";
export { defineFunction, type FunctionDef, type RbacRule, type Route } from "./api/define.ts";
export type { Feature } from "./api/features.ts";
export { identityOf, SYSTEM_NAMESPACE } from "./api/install.ts";
export * from "./api/plan.ts";
export * from "./api/policy.ts";
export * from "./api/protected.ts";
export * from "./api/restore.ts";
export { defineRoot, type Risk, type Root } from "./api/root.ts";
export * from "./api/schema.ts";
export { isSelected } from "./api/selection.ts";
export {
  defineSetting,
  listOf,
  NODE_EVENTS,
  namespaceList,
  oneOf,
  parseBoolean,
  parseDuration,
  RESTORE_WAIT,
  type Setting,
  Settings,
  textThat,
} from "./api/settings.ts";
export * from "./api/staging.ts";
export * from "./api/takeover.ts";
export type { Upstream } from "./api/upstream.ts";
export type { Changed, Watch } from "./api/watches.ts";
export * from "./api/writes.ts";
export { fieldText, firstLack } from "./kube/compare.ts";
export * from "./kube/conditions.ts";
export { objectsIn } from "./kube/documents.ts";
export { Forbidden } from "./kube/errors.ts";
export * from "./kube/kinds.ts";
export type { ClusterAccess } from "./kube/kubeconfig/access.ts";
export { proxyFor } from "./kube/kubeconfig/proxy.ts";
export * from "./kube/kubectl.ts";
export * from "./kube/lookup.ts";
export * from "./kube/names.ts";
export * from "./kube/objects.ts";
export * from "./kube/owners.ts";
export * from "./kube/quantity.ts";
export { forFindingRoots, type Query, type Reader } from "./kube/reader.ts";
export * from "./kube/rollout.ts";
export * from "./kube/selectors.ts";
export { lackIn } from "./reconcile/answers.ts";
export { nextCreateAt } from "./reconcile/fights.ts";
export { isCrdTerminating } from "./reconcile/finalizer.ts";
export { DECISION_MS, IN_FLIGHT_MS } from "./reconcile/timing.ts";
export { mapLimit, Slots } from "./util/concurrency.ts";
export { messageOf } from "./util/errors.ts";
export * from "./util/json.ts";
export { countValues } from "./util/json-stream.ts";
export * from "./util/text.ts";
export * from "./util/values.ts";
