import { getOwn, isDnsSubdomain, sameJson, sortedUnique } from "../../../shared/index.ts";
import { MAX_NAME, sha1 } from "../names.ts";
import { holdersOf, type NodeView } from "../node/view.ts";
import type { NodeUnit } from "../unit/api.ts";
import type { NodeGroup } from "./api.ts";

/** A unit with this label is a member of every group whose keys give its value. */
export const KEYS_HASH_LABEL = "site.superedge.io/node-group-auto-keys-hash";
export const MAX_AUTO_UNITS = 1000;

/** The unit that a Node's labels call for. */
export interface AutoUnit {
  name: string;
  matchLabels: Record<string, string>;
}

export function autoKeysOf({ spec }: NodeGroup): string[] {
  return sortedUnique(spec?.autoFindNodeKeys ?? []);
}

export function keysHashOf(group: NodeGroup): string | undefined {
  const keys = autoKeysOf(group);
  return keys.length > 0 ? sha1(keys.join("")) : undefined;
}

/** Labels that lull set do not count, or a unit could breed units. */
export function autoUnitFor(node: NodeView, keys: string[]): AutoUnit | undefined {
  const pairs = keys.flatMap((key): [string, string][] => {
    const value = getOwn(node.metadata.labels, key);
    return value === undefined || holdersOf(node, key).length > 0 ? [] : [[key, value]];
  });
  if (keys.length === 0 || pairs.length < keys.length) return undefined;
  const joined = pairs.map(([, value]) => value).join("-");
  const name = joined.length <= MAX_NAME && isDnsSubdomain(joined) ? joined : sha1(joined);
  return { name, matchLabels: Object.fromEntries(pairs) };
}

export function selectsAs({ spec }: NodeUnit, { matchLabels }: AutoUnit): boolean {
  return sameJson(spec?.selector?.matchLabels, matchLabels) && !spec?.selector?.matchExpressions?.length;
}
