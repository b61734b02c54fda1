import { condition, notReady, type PlannedCondition, stalled } from "lull";
import { isTerminating, type Obj } from "lull/kinds";
import { hasLabels, PLUGINS_LABEL, TENANT_LABEL } from "../labels.ts";
import type { Environment } from "./api.ts";
import { claimOn, isClaimedBy, isProtected } from "./claim.ts";
import type { Observed } from "./observe.ts";

export const PLUGINS_LABELLED = "PluginsLabelled";

/** Says why an Environment cannot have the namespace that it names. It gives undefined if it can. */
export function namespaceObstacle(
  observed: Pick<Observed, "root" | "namespace" | "rival" | "protectedNames" | "bindings">,
): PlannedCondition | undefined {
  const { root, namespace, rival, protectedNames, bindings } = observed;
  const name = root.spec.namespace;
  const unclaimed = namespace && !isClaimedBy(namespace, root) ? namespace : undefined;
  // A label bars only a new claim. Otherwise it would take a namespace out of its quota.
  if (isProtected(name, unclaimed, protectedNames)) {
    // A label or a setting may protect a namespace only for a time.
    const report = isProtected(name, undefined, []) ? stalled : notReady;
    return report("NamespaceProtected", `Namespace ${name} is protected; choose another`);
  }
  if (rival) return notReady("NamespaceConflict", `Namespace ${name} is claimed by Environment ${rival.metadata.name}`);
  if (namespace && isTerminating(namespace))
    return notReady("NamespaceTerminating", `Namespace ${name} is being deleted, and will be made anew`);
  if (bindings && unclaimed && cameSince(unclaimed, root)) {
    const cure = `label it ${TENANT_LABEL}=${root.spec.tenant} to hand it over`;
    return notReady("NamespaceConflict", `Namespace ${name} was made after this Environment, by someone else; ${cure}`);
  }
  return undefined;
}

/** The self-service policy refuses a namespace that exists. This finds one that someone has made since it looked. */
function cameSince(namespace: Obj, { metadata, spec, status }: Environment): boolean {
  return (
    !status?.namespace &&
    !claimOn(namespace) &&
    spec.namespace.startsWith(`${spec.tenant}-`) &&
    !hasLabels(namespace, { [TENANT_LABEL]: spec.tenant }) &&
    (namespace.metadata.creationTimestamp ?? "") > (metadata.creationTimestamp ?? "")
  );
}

/** Gives a condition if a claimed namespace has the platform's label. lull leaves the label, since it is not its own. */
export function warnOfPluginsLabel({ metadata: { name, labels } }: Obj): PlannedCondition | undefined {
  const message =
    `Namespace ${name} has the label ${PLUGINS_LABEL}. It keeps its quota and reaches no other tenant, ` +
    "but it will reach all of them once it is released, and delNamespace does not delete it";
  return labels?.[PLUGINS_LABEL] === undefined
    ? undefined
    : condition(PLUGINS_LABELLED, true, PLUGINS_LABELLED, message);
}
