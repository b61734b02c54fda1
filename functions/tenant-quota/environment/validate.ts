import { formatQuantity, isDnsLabel, isDnsSubdomain, isLabelValue, validateText } from "../../../shared/index.ts";
import { validateNamespaceMetadata } from "../namespace-metadata.ts";
import { unknownKeysIn } from "../quota-keys.ts";
import { amount, keysAbove, resourcesOf, validateResources } from "../resources.ts";
import { type Environment, LIMIT_FIELDS, type Limit, specOf } from "./api.ts";

export function validateEnvironment(environment: Environment): string[] {
  const spec = specOf(environment);
  const check = (path: string, text: string, test: (text: string) => boolean, expected: string): string[] =>
    validateText(path, text ?? "", Boolean(text) && test(text), expected);
  return [
    ...check("metadata.name", environment.metadata.name, isLabelValue, "a label value"),
    ...check("spec.tenant", spec.tenant, isLabelValue, "a label value"),
    ...check("spec.project", spec.project, isLabelValue, "a label value"),
    ...check("spec.namespace", spec.namespace, isDnsLabel, "a namespace name"),
    // KubeGems' API stores an empty policy when a caller leaves it out.
    ...check("spec.deletePolicy", spec.deletePolicy || "delLabels", isDeletePolicy, "delNamespace or delLabels"),
    ...check("spec.resourceQuotaName", spec.resourceQuotaName, isDnsSubdomain, "an object name"),
    ...check("spec.limitRangeName", spec.limitRangeName, isDnsSubdomain, "an object name"),
    ...validateResources(spec.resourceQuota, "spec.resourceQuota"),
    ...unknownKeysIn(spec.resourceQuota, "spec.resourceQuota"),
    ...spec.limitRange.flatMap((limit, i) => validateLimit(limit, `spec.limitRange[${i}]`)),
    ...validateNamespaceMetadata(spec.namespaceMetadata),
  ];
}

function isDeletePolicy(text: string): boolean {
  return text === "delNamespace" || text === "delLabels";
}

function validateLimit(limit: Limit, path: string): string[] {
  const errors = LIMIT_FIELDS.flatMap((field) => validateResources(limit[field], `${path}.${field}`));
  if (errors.length > 0) return errors;
  const defaults = resourcesOf(limit.default);
  return keysAbove(resourcesOf(limit.defaultRequest), defaults)
    .filter((key) => defaults.has(key))
    .map((key) => `${path}.defaultRequest.${key}: is above the default, ${formatQuantity(amount(defaults, key))}`);
}
