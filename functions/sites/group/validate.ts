import { isLabelKey, validateSelector, validateText } from "../../../shared/index.ts";
import { validateName } from "../labels.ts";
import type { NodeGroup } from "./api.ts";

export function validate(group: NodeGroup): string[] {
  const { selector = {}, autoFindNodeKeys: keys = [] } = group.spec ?? {};
  return [
    ...validateName(group),
    ...validateSelector(selector, "spec.selector"),
    ...keys.flatMap((key, i) => validateText(`spec.autoFindNodeKeys[${i}]`, key, isLabelKey(key), "a label key")),
  ];
}
