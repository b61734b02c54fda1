import { util } from "lull";
import { controllerReference, Deployment, nameOf } from "lull/kinds";
import { isDnsLabel } from "lull/schema";
import { MAX_NAME, sha1, UNIT_LABEL_VALUE } from "../labels.ts";
import type { EDeployment, PodTemplate } from "./api.ts";
import { podLabelsOf } from "./labels.ts";
import { applyOverrides } from "./overrides.ts";

export const OWNER_LABEL = "lull.dev/edeployment";
export const TARGET_LABEL = "lull.dev/target";
export const HASH_ANNOTATION = "lull.dev/hash";

export type DeploymentSpec = NonNullable<Deployment["spec"]>;

export function childNameOf(owner: string, target: string): string {
  const plain = `${owner}-${target}`;
  if (isDnsLabel(plain)) return plain;
  return `${plain.replaceAll(".", "-").slice(0, 54)}-${util.sha256(`${owner}/${target}`).slice(0, 8)}`;
}

/** Builds the spec of the Deployment for one unit or Node. It throws if an override fails. */
export function specFor(root: EDeployment, target: string): DeploymentSpec {
  const { placement, overrides = [], rollout: _rollout, ...common } = root.spec;
  const spec = structuredClone(common);
  applyOverrides(spec, overrides, target);

  const labels = labelsFor(root, target);
  spec.template.metadata = { ...spec.template.metadata, labels: { ...podLabelsOf(spec), ...labels } };
  spec.selector.matchLabels = { ...spec.selector.matchLabels, ...labels };
  try {
    (placement ? pinToSite : pinToNode)(spec.template, target);
  } catch (error) {
    throw new Error(`spec.template.spec: is not a Pod's spec: ${util.messageOf(error)}`);
  }
  return spec;
}

export function childFor(
  root: EDeployment,
  target: string,
  spec = specFor(root, target),
  annotations: Record<string, string> = {},
): Deployment {
  return {
    apiVersion: Deployment.apiVersion,
    kind: Deployment.kind,
    metadata: {
      name: childNameOf(nameOf(root), target),
      namespace: root.metadata.namespace,
      labels: labelsFor(root, target),
      annotations: { [HASH_ANNOTATION]: hashOf(spec), ...annotations },
      ownerReferences: [controllerReference(root)],
    },
    spec,
  };
}

export function hashOf(spec: DeploymentSpec): string {
  return util.sha256(util.canonicalJson(spec)).slice(0, 32);
}

export function labelsFor(root: EDeployment, target: string): Record<string, string> {
  return { [OWNER_LABEL]: labelValueOf(nameOf(root)), [TARGET_LABEL]: labelValueOf(target) };
}

export function labelValueOf(name: string): string {
  return name.length > MAX_NAME ? sha1(name) : name;
}

function pinToSite(template: PodTemplate, unit: string): void {
  template.spec ??= { containers: [] };
  template.spec.nodeSelector = { ...template.spec.nodeSelector, [unit]: UNIT_LABEL_VALUE };
}

/** Pins the Pods to a Node. Each term must name the Node, since terms are alternatives. */
function pinToNode(template: PodTemplate, node: string): void {
  template.spec ??= { containers: [] };
  const { affinity } = template.spec;
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const pin = { key: "metadata.name", operator: "In", values: [node] };
  const nodeSelectorTerms = (terms?.length ? terms : [{}]).map((term) => ({
    ...term,
    matchFields: [...(term.matchFields ?? []), pin],
  }));
  template.spec.affinity = {
    ...affinity,
    nodeAffinity: { ...affinity?.nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  };
}
