import { isLabelKey, validateSelector, validateText } from "lull/schema";
import { validateName } from "../labels.ts";
import type { NodeGroup } from "./api.ts";

export function validate(group: NodeGroup): string[] {
  return [...validateName(group), ...validateSelector(group.spec?.selector ?? {}, "spec.selector")];
}

/** Lists the keys that no Node can have. Admission refuses them. SuperEdge allows them, so a pass only finds no unit. */
export function validateAutoKeys({ spec }: NodeGroup): string[] {
  const keys = spec?.autoFindNodeKeys ?? [];
  return keys.flatMap((key, i) => validateText(`spec.autoFindNodeKeys[${i}]`, key, isLabelKey(key), "a label key"));
}
