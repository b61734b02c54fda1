import {
  getOwn,
  isLabelKey,
  nameOf,
  quote,
  validateLabels,
  validateSelector,
  validateText,
} from "../../../shared/index.ts";
import { UNIT_LABEL_VALUE, validateName } from "../labels.ts";
import { type Taint, taintId } from "../node/items.ts";
import type { NodeUnit } from "./api.ts";

const LEVELS = ["L1", "L2", "L3", "L4", "L5"];
const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
/** The limit is low because the record repeats each value, and a Node's annotations must fit in 256 KiB. */
const MAX_ANNOTATION_BYTES = 32 * 1024;

export function validate(unit: NodeUnit): string[] {
  const { selector = {}, setNode = {}, autonomyLevel } = unit.spec ?? {};
  const { labels = {}, annotations = {}, taints = [] } = setNode;
  const errors = [
    ...validateName(unit),
    ...validateSelector(selector, "spec.selector"),
    ...validateLabels(labels, "spec.setNode.labels"),
    ...validateUnreserved(Object.keys(labels), "spec.setNode.labels"),
    ...validateAnnotations(annotations, "spec.setNode.annotations"),
    ...validateTaints(taints, "spec.setNode.taints"),
  ];
  if ((getOwn(labels, nameOf(unit)) ?? UNIT_LABEL_VALUE) !== UNIT_LABEL_VALUE)
    errors.push(
      `spec.setNode.labels: ${quote(nameOf(unit))} is the membership label, whose value is ${UNIT_LABEL_VALUE}`,
    );
  if (autonomyLevel && !LEVELS.includes(autonomyLevel))
    errors.push(`spec.autonomyLevel: ${quote(String(autonomyLevel))} is not one of ${LEVELS.join(", ")}`);
  return errors;
}

function validateUnreserved(keys: string[], path: string, prefix = "lull.dev/"): string[] {
  return keys
    .filter((key) => key.startsWith(prefix))
    .map((key) => `${path}: ${quote(key)} is under ${prefix}, which is reserved`);
}

function validateAnnotations(annotations: Record<string, string>, path: string): string[] {
  const keys = Object.keys(annotations);
  const tooLarge = Buffer.byteLength(JSON.stringify(annotations)) > MAX_ANNOTATION_BYTES;
  return [
    ...keys.flatMap((key) => validateText(path, key, isLabelKey(key.toLowerCase()), "an annotation key")),
    ...validateUnreserved(keys, path),
    ...(tooLarge ? [`${path}: are larger than ${MAX_ANNOTATION_BYTES / 1024} KiB`] : []),
  ];
}

function validateTaints(taints: Taint[], listPath: string): string[] {
  const seen = new Set<string>();
  return taints.flatMap((taint, index) => {
    const { key, value = "", effect } = taint;
    const path = `${listPath}[${index}]`;
    const isRepeated = seen.has(taintId(taint));
    seen.add(taintId(taint));
    return [
      ...validateLabels({ [key]: value }, path),
      ...validateUnreserved([key], path),
      ...validateUnreserved([key], path, "node.kubernetes.io/"),
      ...validateText(`${path}.effect`, effect, EFFECTS.includes(effect), `one of ${EFFECTS.join(", ")}`),
      ...(isRepeated ? [`${path}: an earlier taint has the same key and effect`] : []),
    ];
  });
}
