import { util } from "lull";
import { matches } from "lull/kinds";
import { validateRollout, validateSelector } from "lull/schema";
import type { EDeployment } from "./api.ts";
import { podLabelsOf } from "./labels.ts";
import { containersOf } from "./overrides.ts";

/** Lists the errors that keep every child from being built. */
export function validate(root: EDeployment): string[] {
  const { replicas, template, overrides = [] } = root.spec;
  return [
    ...validatePodSelector(root),
    ...validateSelector({ matchLabels: template.spec?.nodeSelector }, "spec.template.spec.nodeSelector").map((error) =>
      error.replace(".matchLabels", ""),
    ),
    ...validateReplicas(replicas, "spec"),
    ...validateRollout(root.spec.rollout),
    ...overrides.flatMap((override, i) => validateReplicas(override.replicas, `spec.overrides[${i}]`)),
  ];
}

/** Lists the images for unknown containers. Admission refuses them, but a pass fails only the override's targets. */
export function validateImages({ spec: { template, overrides = [] } }: EDeployment): string[] {
  const known = new Set(containersOf(template).map(({ name }) => name));
  // Overrides after the first patch are not checked, since a patch can add containers for some targets.
  const firstPatch = overrides.findIndex(({ patch }) => patch?.length);
  return overrides.slice(0, firstPatch < 0 ? undefined : firstPatch + 1).flatMap(({ images = {} }, i) =>
    Object.keys(images)
      .filter((name) => !known.has(name))
      .map((name) => `spec.overrides[${i}].images: the template has no container ${util.quote(name)}`),
  );
}

function validatePodSelector({ spec }: EDeployment): string[] {
  const errors = validateSelector(spec.selector, "spec.selector");
  if (errors.length > 0) return errors;
  return matches(spec.selector, podLabelsOf(spec))
    ? []
    : ["spec.selector: does not match spec.template.metadata.labels"];
}

function validateReplicas(replicas: number | undefined, path: string): string[] {
  return replicas !== undefined && replicas < 0 ? [`${path}.replicas: must not be negative`] : [];
}
