/* The package's main entry, `lull`: what declares a function, and what a plan is made of. */

export { defineRule, type RootAdmission } from "./api/admission.ts";
export { type Batch, batchOf, type Progress, progressOf } from "./api/batch.ts";
export { conflictWith, ensure, type Wanted } from "./api/children.ts";
export type { Cause, Context, Deadline, ObserveContext, PlanContext } from "./api/context.ts";
export { defineApi, singleton } from "./api/crd.ts";
export { defineFunction, type FunctionDef, type RbacRule, type Route } from "./api/define.ts";
export type { Feature } from "./api/features.ts";
export { labelled } from "./api/labelled.ts";
export type { Plan, Preview, PreviewedWrite, Rollout, StatusOf } from "./api/plan.ts";
export { defineRoot, type Risk } from "./api/root.ts";
export { defineSetting } from "./api/settings.ts";
export { takeoverHeld } from "./api/takeover.ts";
export type { Upstream } from "./api/upstream.ts";
export type { Changed, Watch } from "./api/watches.ts";
export {
  apply,
  create,
  type Delete,
  type EventSpec,
  type Guard,
  inSequence,
  patch,
  type Refusal,
  type Result,
  refusalsIn,
  remove,
  removeUnchanged,
  setStatus,
  type Write,
} from "./api/writes.ts";
export {
  condition,
  keptStatus,
  notReady,
  type PlannedCondition,
  ready,
  resolvedRefs,
  stableMessage,
  stalled,
} from "./kube/conditions.ts";
export { Forbidden } from "./kube/errors.ts";
export type { Reader } from "./kube/reader.ts";
/** Names, limits and checks of the runtime, for a function that must agree with them. */
export * as runtime from "./namespaces/runtime.ts";
/** Upgrades a root's members a few at a time, as `spec.rollout` asks. */
export * as staged from "./namespaces/staged.ts";
/** Helpers for text, JSON, lists and concurrency. They know nothing of Kubernetes. */
export * as util from "./namespaces/util.ts";
