import { util } from "lull";
import type { EDeployment } from "./api.ts";

/* SuperEdge ignores an EDeployment's selector, and its CRD drops the template's labels. A Deployment needs them to match. */

/** Gives the template's labels, and those that it lacks in order to match the selector. */
export function podLabelsOf({
  selector,
  template,
}: Pick<EDeployment["spec"], "selector" | "template">): Record<string, string> {
  const given = { ...selector.matchLabels, ...template.metadata?.labels };
  return { ...Object.fromEntries(guessedLabels(selector, given)), ...given };
}

/** Warns of each label whose value lull has to choose. */
export function labelWarnings({ spec: { selector, template } }: EDeployment): string[] {
  return guessedLabels(selector, { ...selector.matchLabels, ...template.metadata?.labels }).map(
    ([key, value]) =>
      `spec.template.metadata.labels: lacks ${util.quote(key)}, which the selector needs, so the Pods get the value ${util.quote(value)}`,
  );
}

/** Gives each key that an expression needs the first value that `In` allows, or an empty one. */
function guessedLabels(
  { matchExpressions = [] }: EDeployment["spec"]["selector"],
  given: Record<string, string>,
): [string, string][] {
  const needed = matchExpressions.filter(
    ({ key, operator }) => ["In", "Exists"].includes(operator) && util.getOwn(given, key) === undefined,
  );
  return [...new Set(needed.map(({ key }) => key))].map((key) => [
    key,
    needed.find((each) => each.key === key && each.operator === "In")?.values?.[0] ?? "",
  ]);
}
