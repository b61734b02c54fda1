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

/** Drops nulls everywhere, and empty texts, lists and objects outside the `VERBATIM` paths. */
function withoutEmpties(value: unknown, path: string, inVerbatim = false): unknown {
  const verbatim = inVerbatim || VERBATIM.test(path);
  if (Array.isArray(value))
    return verbatim || value.length > 0 ? value.map((item) => withoutEmpties(item, path, verbatim)) : undefined;
  if (!isRecord(value)) return value === null || (value === "" && !verbatim) ? undefined : value;
  const kept = Object.entries(value)
    .map(([key, each]) => [key, withoutEmpties(each, `${path}.${key}`, verbatim)])
    .filter(([, each]) => each !== undefined);
  return verbatim || kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
