import { isLabelKey, validateSelector, validateText } from "../../../shared/index.ts";
import { nameFaults } from "../names.ts";
import type { NodeGroup } from "./api.ts";

/** They go into a list's selector. */
const MAX_AUTO_KEYS = 12;

export function faultsOf(group: NodeGroup): string[] {
  const { selector = {}, autoFindNodeKeys: keys = [] } = group.spec ?? {};
  return [
    ...nameFaults(group),
    ...validateSelector(selector, "spec.selector"),
    ...keys.flatMap((key, i) => validateText(`spec.autoFindNodeKeys[${i}]`, key, isLabelKey(key), "a label key")),
    ...(keys.length > MAX_AUTO_KEYS ? [`spec.autoFindNodeKeys: has more than ${MAX_AUTO_KEYS} keys`] : []),
  ];
}
