import { isEmptySelector, matches, quote, validateSelector } from "../../../shared/index.ts";
import { nameFaults } from "../names.ts";
import type { EDeployment } from "./api.ts";
import { containersOf } from "./overrides.ts";

/** What keeps every child from being built. */
export function faultsOf(root: EDeployment): string[] {
  const { replicas, template, overrides = [] } = root.spec;
  return [
    ...nameFaults(root),
    ...podSelectorFaults(root),
    ...validateSelector({ matchLabels: template.spec?.nodeSelector }, "spec.template.spec.nodeSelector").map((fault) =>
      fault.replace(".matchLabels", ""),
    ),
    ...replicaFaults(replicas, "spec"),
    ...overrides.flatMap((override, i) => replicaFaults(override.replicas, `spec.overrides[${i}]`)),
  ];
}

/** Admission refuses these too. Without admission each marks only the targets of its override. */
export function imageFaults({ spec: { template, overrides = [] } }: EDeployment): string[] {
  const known = new Set(containersOf(template).map(({ name }) => name));
  // After a patch, which containers there are depends on the target.
  const firstPatch = overrides.findIndex(({ patch }) => patch?.length);
  return overrides.slice(0, firstPatch < 0 ? undefined : firstPatch + 1).flatMap(({ images = {} }, i) =>
    Object.keys(images)
      .filter((name) => !known.has(name))
      .map((name) => `spec.overrides[${i}].images: the template has no container ${quote(name)}`),
  );
}

function podSelectorFaults({ spec: { selector, template } }: EDeployment): string[] {
  const faults = validateSelector(selector, "spec.selector");
  if (faults.length > 0) return faults;
  if (isEmptySelector(selector)) return ["spec.selector: must not be empty"];
  const labels = { ...selector.matchLabels, ...template.metadata?.labels };
  return matches(selector, labels) ? [] : ["spec.selector: does not match spec.template.metadata.labels"];
}

function replicaFaults(replicas: number | undefined, path: string): string[] {
  return replicas !== undefined && replicas < 0 ? [`${path}.replicas: must not be negative`] : [];
}
