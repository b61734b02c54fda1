/* The names that KubeGems and lull put on objects. */

export const API_VERSION = "gems.kubegems.io/v1beta1";

export const TENANT_LABEL = "gems.kubegems.io/tenant";
export const PROJECT_LABEL = "gems.kubegems.io/project";
export const ENVIRONMENT_LABEL = "gems.kubegems.io/environment";
export const MEMBERSHIP_LABELS = [TENANT_LABEL, PROJECT_LABEL, ENVIRONMENT_LABEL];
/** Marks a namespace of the platform: no Environment may claim it, and no isolation shuts it out. */
export const PLUGINS_LABEL = "gems.kubegems.io/plugins";
export const APPLICATION_LABEL = "gems.kubegems.io/application";
export const CLASS_LABEL = "networking.kubegems.io/ingressClass";

/** On a Namespace: the uid of the Environment that claims it. */
export const CLAIM_ANNOTATION = "lull.dev/environment-uid";
/** On a Namespace: `true` lets `delNamespace` delete it. */
export const DELETABLE_ANNOTATION = "lull.dev/deletable";
/** On a ResourceQuota: the generation of the Environment that it was written for. */
export const GENERATION_ANNOTATION = "lull.dev/generation";
/** On a child that can be renamed or moved: the `namespace/name` that lull made it under. A copy's differs from its own. */
export const MADE_AS_ANNOTATION = "lull.dev/made-as";

export const UPSTREAM_FINALIZERS = /^finalizer\.gems\.kubegems\.io\//;
export const GATEWAY_NAMESPACE = "kubegems-gateway";
