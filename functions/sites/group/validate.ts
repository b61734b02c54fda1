import { isLabelKey, validateSelector, validateText } from "../../../shared/index.ts";
import { validateName } from "../labels.ts";
import type { NodeGroup } from "./api.ts";

/** The keys go into the selector of a list, which must stay short. */
const MAX_AUTO_KEYS = 12;

export function validate(group: NodeGroup): string[] {
  const { selector = {}, autoFindNodeKeys: keys = [] } = group.spec ?? {};
  return [
    ...validateName(group),
    ...validateSelector(selector, "spec.selector"),
    ...keys.flatMap((key, i) => validateText(`spec.autoFindNodeKeys[${i}]`, key, isLabelKey(key), "a label key")),
    ...(keys.length > MAX_AUTO_KEYS ? [`spec.autoFindNodeKeys: has more than ${MAX_AUTO_KEYS} keys`] : []),
  ];
}
