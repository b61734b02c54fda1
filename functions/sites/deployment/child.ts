import {
  canonicalJson,
  controllerReference,
  Deployment,
  isDnsLabel,
  messageOf,
  nameOf,
  sha256,
} from "../../../shared/index.ts";
import { MAX_NAME, sha1, UNIT_MARK } from "../names.ts";
import type { EDeployment, Template } from "./api.ts";
import { applyOverrides } from "./overrides.ts";

export const OWNER_LABEL = "lull.dev/edeployment";
export const TARGET_LABEL = "lull.dev/target";
export const HASH_ANNOTATION = "lull.dev/hash";

export function childNameOf(owner: string, target: string): string {
  const plain = `${owner}-${target}`;
  if (isDnsLabel(plain)) return plain;
  return `${plain.replaceAll(".", "-").slice(0, 54)}-${sha256(`${owner}/${target}`).slice(0, 8)}`;
}

/** The Deployment for one unit or Node. It throws if an override fails. */
export function childFor(root: EDeployment, target: string): Deployment {
  const { placement, overrides = [], ...common } = root.spec;
  const spec = structuredClone(common);
  applyOverrides(spec, overrides, target);

  const labels = { [OWNER_LABEL]: nameOf(root), [TARGET_LABEL]: target.length > MAX_NAME ? sha1(target) : target };
  const { metadata } = spec.template;
  spec.template.metadata = { ...metadata, labels: { ...spec.selector.matchLabels, ...metadata?.labels, ...labels } };
  spec.selector.matchLabels = { ...spec.selector.matchLabels, ...labels };
  try {
    (placement ? pinToSite : pinToNode)(spec.template, target);
  } catch (error) {
    throw new Error(`spec.template.spec: is not a Pod's spec: ${messageOf(error)}`);
  }

  return {
    apiVersion: Deployment.apiVersion,
    kind: Deployment.kind,
    metadata: {
      name: childNameOf(nameOf(root), target),
      namespace: root.metadata.namespace,
      labels,
      annotations: { [HASH_ANNOTATION]: hashOf(spec) },
      ownerReferences: [controllerReference(root)],
    },
    spec,
  };
}

/** The same child at another size. */
export function withReplicas(child: Deployment, replicas: number | undefined): Deployment {
  if (!child.spec || replicas === child.spec.replicas) return child;
  const spec = { ...child.spec, replicas };
  return { ...child, metadata: { ...child.metadata, annotations: { [HASH_ANNOTATION]: hashOf(spec) } }, spec };
}

function hashOf(spec: object): string {
  return sha256(canonicalJson(spec)).slice(0, 32);
}

function pinToSite(template: Template, unit: string): void {
  template.spec ??= { containers: [] };
  template.spec.nodeSelector = { ...template.spec.nodeSelector, [unit]: UNIT_MARK };
}

/** Terms are alternatives, so each one must name the Node. */
function pinToNode(template: Template, node: string): void {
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
