import { getOwn, isLabelKey, nameOf, quote, validateLabels, validateSelector } from "../../../shared/index.ts";
import { nameFaults, UNIT_MARK } from "../names.ts";
import { type Taint, taintId } from "../node/items.ts";
import type { NodeUnit } from "./api.ts";

const LEVELS = ["L1", "L2", "L3", "L4", "L5"];
const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
/** The record repeats each value, and all of a Node's annotations must fit in 256 KiB. */
const MAX_ANNOTATION_BYTES = 32 * 1024;

export function faultsOf(unit: NodeUnit): string[] {
  const { selector = {}, setNode = {}, autonomyLevel } = unit.spec ?? {};
  const { labels = {}, annotations = {}, taints = [] } = setNode;
  const faults = [
    ...nameFaults(unit),
    ...validateSelector(selector, "spec.selector"),
    ...validateLabels(labels, "spec.setNode.labels"),
    ...reservedFaults(Object.keys(labels), "spec.setNode.labels"),
    ...annotationFaults(annotations, "spec.setNode.annotations"),
    ...taintFaults(taints, "spec.setNode.taints"),
  ];
  if ((getOwn(labels, nameOf(unit)) ?? UNIT_MARK) !== UNIT_MARK)
    faults.push(`spec.setNode.labels: ${quote(nameOf(unit))} is the membership label, whose value is ${UNIT_MARK}`);
  if (autonomyLevel && !LEVELS.includes(autonomyLevel))
    faults.push(`spec.autonomyLevel: ${quote(String(autonomyLevel))} is not one of ${LEVELS.join(", ")}`);
  return faults;
}

function reservedFaults(keys: string[], path: string, prefix = "lull.dev/"): string[] {
  return keys
    .filter((key) => key.startsWith(prefix))
    .map((key) => `${path}: ${quote(key)} is under ${prefix}, which is reserved`);
}

function annotationFaults(annotations: Record<string, string>, path: string): string[] {
  const keys = Object.keys(annotations);
  const tooLarge = Buffer.byteLength(JSON.stringify(annotations)) > MAX_ANNOTATION_BYTES;
  return [
    ...keys
      .filter((key) => !isLabelKey(key.toLowerCase()))
      .map((key) => `${path}: ${quote(key)} is not an annotation key`),
    ...reservedFaults(keys, path),
    ...(tooLarge ? [`${path}: are larger than ${MAX_ANNOTATION_BYTES / 1024} KiB`] : []),
  ];
}

function taintFaults(taints: Taint[], listPath: string): string[] {
  const seen = new Set<string>();
  return taints.flatMap((taint, index) => {
    const { key, value = "", effect } = taint;
    const path = `${listPath}[${index}]`;
    const faults = [
      ...validateLabels({ [key]: value }, path),
      ...reservedFaults([key], path),
      ...reservedFaults([key], path, "node.kubernetes.io/"),
    ];
    if (!EFFECTS.includes(effect)) faults.push(`${path}.effect: ${quote(effect)} is not one of ${EFFECTS.join(", ")}`);
    if (seen.has(taintId(taint))) faults.push(`${path}: an earlier taint has the same key and effect`);
    seen.add(taintId(taint));
    return faults;
  });
}
