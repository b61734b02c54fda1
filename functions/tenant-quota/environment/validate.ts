import { condition, type PlannedCondition } from "lull";
import { formatQuantity } from "lull/kinds";
import { isDnsLabel, isDnsSubdomain, isLabelValue, validateText } from "lull/schema";
import { validateNamespaceMetadata } from "../namespace-metadata.ts";
import { unknownKeysIn } from "../quota-keys.ts";
import { amount, keysAbove, resourcesOf, validateResources } from "../resources.ts";
import { type Environment, LIMIT_FIELDS, type Limit, specOf } from "./api.ts";

export const SPEC_WARNING = "SpecWarning";

export function validateEnvironment(environment: Environment): string[] {
  const spec = specOf(environment);
  const check = (path: string, text: string, test: (text: string) => boolean, expected: string): string[] =>
    validateText(path, text ?? "", Boolean(text) && test(text), expected);
  return [
    ...check("metadata.name", environment.metadata.name, isLabelValue, "a label value"),
    ...check("spec.tenant", spec.tenant, isLabelValue, "a label value"),
    ...(spec.project === "" ? [] : check("spec.project", spec.project, isLabelValue, "a label value")),
    ...check("spec.namespace", spec.namespace, isDnsLabel, "a namespace name"),
    ...check("spec.resourceQuotaName", spec.resourceQuotaName, isDnsSubdomain, "an object name"),
    ...check("spec.limitRangeName", spec.limitRangeName, isDnsSubdomain, "an object name"),
    ...validateResources(spec.resourceQuota, "spec.resourceQuota"),
    ...unknownKeysIn(spec.resourceQuota, "spec.resourceQuota"),
    ...spec.limitRange.flatMap((limit, i) => validateLimit(limit, `spec.limitRange[${i}]`)),
    ...validateNamespaceMetadata(spec.namespaceMetadata),
  ];
}

/** Lists the mistakes that KubeGems runs with, and that stop no work. Admission refuses only a new one. */
export function toleratedErrors({ spec }: Environment): string[] {
  // KubeGems' API stores an empty policy when a caller leaves it out.
  const policy = spec?.deletePolicy || "delLabels";
  const isKnown = policy === "delNamespace" || policy === "delLabels";
  return [
    ...validateText("spec.project", "", spec?.project !== "", "a project's name"),
    ...validateText("spec.deletePolicy", policy, isKnown, "delNamespace or delLabels"),
  ];
}

export function warnOfSpec(environment: Environment): PlannedCondition[] {
  const errors = toleratedErrors(environment);
  return errors.length > 0 ? [condition(SPEC_WARNING, true, "Tolerated", errors.join("; "))] : [];
}

function validateLimit(limit: Limit, path: string): string[] {
  const errors = LIMIT_FIELDS.flatMap((field) => validateResources(limit[field], `${path}.${field}`));
  if (errors.length > 0) return errors;
  const defaults = resourcesOf(limit.default);
  return keysAbove(resourcesOf(limit.defaultRequest), defaults)
    .filter((key) => defaults.has(key))
    .map((key) => `${path}.defaultRequest.${key}: is above the default, ${formatQuantity(amount(defaults, key))}`);
}
