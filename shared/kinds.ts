/* `lull/kinds`: Kubernetes' own kinds, and what reads their objects. */

export { formerUidOf, IDENTITY_ANNOTATION, identityMark, isRestored } from "./api/restore.ts";
export { isSelected } from "./api/selection.ts";
export { acceptsTakeover } from "./api/takeover.ts";
export { type Condition, conditionOf, conditionsOf, isPaused, isTrue } from "./kube/conditions.ts";
export { objectsIn } from "./kube/documents.ts";
export {
  CertificateSigningRequest,
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  CustomResourceDefinition,
  clusterKind,
  DaemonSet,
  Deployment,
  EndpointSlice,
  Event,
  Group,
  guessedPlural,
  Ingress,
  IngressClass,
  Job,
  Lease,
  LimitRange,
  MutatingWebhookConfiguration,
  metadataOf,
  Namespace,
  NetworkPolicy,
  Node,
  namespacedKind,
  Pod,
  ReplicaSet,
  ResourceQuota,
  Role,
  RoleBinding,
  Secret,
  Service,
  ServiceAccount,
  StatefulSet,
  ValidatingWebhookConfiguration,
} from "./kube/kinds.ts";
export { kubectl, kubectlPatch, removalSteps } from "./kube/kubectl.ts";
export { getAll, getEach } from "./kube/lookup.ts";
export {
  byAge,
  byName,
  crdNameOf,
  type GroupKind,
  groupOf,
  includesKind,
  isTerminating,
  type Key,
  type Kind,
  keyFor,
  keyOf,
  keyText,
  kindId,
  type ManagedFields,
  type Manifest,
  type Metadata,
  type NamespacedName,
  nameOf,
  type Obj,
  placeOf,
  referenceTo,
  sameKind,
  uidOf,
  uniqueKeys,
  withoutFields,
} from "./kube/objects.ts";
export { controllerOf, controllerReference, isOrphanWith, isOwnedBy } from "./kube/owners.ts";
export {
  addQuantities,
  compareQuantities,
  formatQuantity,
  parseQuantity,
  type Quantity,
  roundUpToMilli,
  subtractQuantities,
  ZERO,
} from "./kube/quantity.ts";
export { explainRollout, type Unready, whyNotRolledOut, whyStuck } from "./kube/rollout.ts";
export {
  fieldSelector,
  isEmptySelector,
  matches,
  type Selector,
  selectorText,
  withLabelKeys,
} from "./kube/selectors.ts";
export { isCrdTerminating } from "./reconcile/finalizer.ts";
