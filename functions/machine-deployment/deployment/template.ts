import { canonicalJson, isRecord } from "../../../shared/index.ts";
import { HASH_LABEL, labelsOf, type Template } from "../api.ts";

const SPEC_KEYS = ["metadata", "taints", "providerSpec", "versions", "configSource", "providerID"];
/** Matches the paths at which an empty value differs from an absent one. */
const VERBATIM = /^\.spec\.providerSpec\.value$|^(\.spec)?\.metadata\.(labels|annotations)\./;

/**
 * Gives the same text for templates that make the same Machines. Upstream's controllers pass a template through Go types,
 * which adds nulls and empty values and drops unknown keys. None of that may start a rollout.
 */
export function normalForm(template: Template): string {
  const { metadata, spec } = withoutHash(template);
  const known = Object.fromEntries(SPEC_KEYS.map((key) => [key, spec?.[key]]));
  return canonicalJson(withoutEmpties({ metadata, spec: known }, "") ?? {});
}

export function withoutHash(template: Template): Template {
  const { [HASH_LABEL]: _hash, ...labels } = labelsOf(template);
  return withLabels(template, labels);
}

export function withLabels(template: Template, labels: Record<string, string>): Template {
  return { ...template, metadata: { ...template.metadata, labels } };
}

function withoutEmpties(value: unknown, path: string): unknown {
  if (VERBATIM.test(path)) return withoutNulls(value);
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => withoutEmpties(item, path)) : undefined;
  if (!isRecord(value)) return value === "" || value === null ? undefined : value;
  const kept = Object.entries(value)
    .map(([key, each]) => [key, withoutEmpties(each, `${path}.${key}`)])
    .filter(([, each]) => each !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withoutNulls(each)]));
}
