import { isLabelKey, validateLabels, validateSelector, validateText } from "lull/schema";
import { validateName } from "../labels.ts";
import { type Taint, taintId } from "../node/items.ts";
import type { NodeUnit } from "./api.ts";

const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/** Lists the errors with which no Node can be selected or patched. */
export function validate(unit: NodeUnit): string[] {
  const { selector = {}, setNode = {} } = unit.spec ?? {};
  const { labels = {}, annotations = {}, taints = [] } = setNode;
  return [
    ...validateName(unit),
    ...validateSelector(selector, "spec.selector"),
    ...validateLabels(labels, "spec.setNode.labels"),
    ...Object.keys(annotations).flatMap((key) =>
      validateText("spec.setNode.annotations", key, isLabelKey(key.toLowerCase()), "an annotation key"),
    ),
    ...validateTaints(taints, "spec.setNode.taints"),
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
      ...validateText(`${path}.effect`, effect, EFFECTS.includes(effect), `one of ${EFFECTS.join(", ")}`),
      ...(isRepeated ? [`${path}: an earlier taint has the same key and effect`] : []),
    ];
  });
}
