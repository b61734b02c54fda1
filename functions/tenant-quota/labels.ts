import { patch, type Write } from "lull";
import { type Kind, matches, type Obj } from "lull/kinds";

export const FUNCTION_NAME = "tenant-quota";

export const TENANT_LABEL = "gems.kubegems.io/tenant";
export const PROJECT_LABEL = "gems.kubegems.io/project";
export const ENVIRONMENT_LABEL = "gems.kubegems.io/environment";
export const MEMBERSHIP_LABELS = [TENANT_LABEL, PROJECT_LABEL, ENVIRONMENT_LABEL];
/** Marks a namespace of the platform. No Environment may claim it, and it can reach every isolated namespace. */
export const PLUGINS_LABEL = "gems.kubegems.io/plugins";
export const APPLICATION_LABEL = "gems.kubegems.io/application";
export const CLASS_LABEL = "networking.kubegems.io/ingressClass";

/** Holds the uid of the Environment that claims a Namespace. */
export const CLAIM_ANNOTATION = "lull.dev/environment-uid";
/** Lets `delNamespace` delete a Namespace, if it is `true`. */
export const DELETABLE_ANNOTATION = "lull.dev/deletable";
/** Holds the generation of the Environment that a ResourceQuota was written for. */
export const GENERATION_ANNOTATION = "lull.dev/generation";
/** Holds the `namespace/name` that lull made a child under, which tells the child from a copy. */
export const MADE_AS_ANNOTATION = "lull.dev/made-as";
/** Marks a child that lull took over from KubeGems, and holds the fields that lull keeps as they were. */
export const TAKEN_OVER_ANNOTATION = "lull.dev/taken-over";
/** These list the keys that `namespaceMetadata` keeps on a Namespace, separated by commas. */
export const KEPT_ANNOTATIONS = { labels: "lull.dev/kept-labels", annotations: "lull.dev/kept-annotations" };

export const UPSTREAM_FINALIZERS = /^finalizer\.gems\.kubegems\.io\//;
export const GATEWAY_NAMESPACE = "kubegems-gateway";
export const GATEWAY_POD_SECURITY = { "pod-security.kubernetes.io/enforce": "baseline" };

export function hasLabels({ metadata }: Obj, matchLabels: Record<string, string>): boolean {
  return matches({ matchLabels }, metadata.labels);
}

export function ensureLabels(kind: Kind, seen: Obj, labels: Record<string, string>): Write[] {
  return hasLabels(seen, labels) ? [] : [patch(kind, seen, { metadata: { labels } })];
}
