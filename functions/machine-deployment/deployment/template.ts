import { util } from "lull";
import { HASH_LABEL, labelsOf, type Template } from "../api.ts";

const SPEC_KEYS = ["metadata", "taints", "providerSpec", "versions", "configSource", "providerID"];
/** Matches the paths at which an empty value differs from an absent one. */
const VERBATIM = /^\.spec\.providerSpec\.value$|^(\.spec)?\.metadata\.(labels|annotations)\./;

/** The keys of a Go type. `true` keeps a value whole. */
interface KnownKeys {
  [key: string]: KnownKeys | true;
}

const whole = (...keys: string[]): KnownKeys => Object.fromEntries(keys.map((key) => [key, true]));
const METADATA_KEYS = whole(
  "name",
  "generateName",
  "namespace",
  "labels",
  "annotations",
  "finalizers",
  "ownerReferences",
);
const UPSTREAM_KEYS: KnownKeys = {
  metadata: METADATA_KEYS,
  spec: {
    metadata: METADATA_KEYS,
    taints: whole("key", "value", "effect", "timeAdded"),
    providerSpec: whole("value", "valueFrom"),
    versions: whole("kubelet", "controlPlane"),
    ...whole("configSource", "providerID"),
  },
};

/**
 * Gives the same text for templates that make the same Machines. Upstream's controllers pass a template through Go types,
 * which adds nulls and empty values and drops unknown keys. None of that may start a rollout.
 */
export function normalForm(template: Template): string {
  const { metadata, spec } = withoutHash(template);
  const known = Object.fromEntries(SPEC_KEYS.map((key) => [key, spec?.[key]]));
  return util.canonicalJson(withoutEmpties({ metadata, spec: known }, "") ?? {});
}

/**
 * Gives a normal form without the keys that Kubermatic's Go types lack. The sets that it made have none of those,
 * although their MachineDeployment may.
 */
export function upstreamForm(template: Template): string {
  return normalForm(onlyKnown(template, UPSTREAM_KEYS) as Template);
}

function onlyKnown(value: unknown, known: KnownKeys | true): unknown {
  if (known === true) return value;
  if (Array.isArray(value)) return value.map((item) => onlyKnown(item, known));
  if (!util.isRecord(value)) return value;
  return Object.fromEntries(Object.entries(known).map(([key, inner]) => [key, onlyKnown(value[key], inner)]));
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
  if (!util.isRecord(value)) return value === null || (value === "" && !verbatim) ? undefined : value;
  const kept = Object.entries(value)
    .map(([key, each]) => [key, withoutEmpties(each, `${path}.${key}`, verbatim)])
    .filter(([, each]) => each !== undefined);
  return verbatim || kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
