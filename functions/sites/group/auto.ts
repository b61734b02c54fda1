import { util } from "lull";
import type { Obj } from "lull/kinds";
import { isDnsSubdomain } from "lull/schema";
import { MAX_NAME, sha1 } from "../labels.ts";
import { holdersOf, type NodeView } from "../node/view.ts";
import type { NodeUnit } from "../unit/api.ts";
import type { NodeGroup } from "./api.ts";

/** This label marks an auto unit. The unit is a member of every group whose keys hash to the label's value. */
export const KEYS_HASH_LABEL = "site.superedge.io/node-group-auto-keys-hash";
export const MAX_AUTO_UNITS = 1000;

/** A unit that a group makes for one set of values of its `autoFindNodeKeys`. */
export interface AutoUnit {
  name: string;
  matchLabels: Record<string, string>;
}

export function autoKeysOf({ spec }: NodeGroup): string[] {
  return util.sortedUnique(spec?.autoFindNodeKeys ?? []);
}

export function keysHashOf(group: NodeGroup): string | undefined {
  const keys = autoKeysOf(group);
  return keys.length > 0 ? sha1(keys.join("")) : undefined;
}

/** Gives the test for whether a unit has the label of this group's auto units. */
export function autoUnitTest(group: NodeGroup): (unit: Obj) => boolean {
  const hash = keysHashOf(group);
  // SuperEdge hashes a repeated key twice.
  const hashes = hash === undefined ? [] : [hash, sha1((group.spec?.autoFindNodeKeys ?? []).toSorted().join(""))];
  return ({ metadata }) => hashes.includes(util.getOwn(metadata.labels, KEYS_HASH_LABEL) ?? "");
}

/** Gives the auto unit for a Node. Labels that lull set do not count, or one unit could cause ever more units. */
export function autoUnitFor(node: NodeView, keys: string[]): AutoUnit | undefined {
  const pairs = keys.flatMap((key): [string, string][] => {
    const value = util.getOwn(node.metadata.labels, key);
    return value === undefined || holdersOf(node, key).length > 0 ? [] : [[key, value]];
  });
  if (keys.length === 0 || pairs.length < keys.length) return undefined;
  const joined = pairs.map(([, value]) => value).join("-");
  const name = joined.length <= MAX_NAME && isDnsSubdomain(joined) ? joined : sha1(joined);
  return { name, matchLabels: Object.fromEntries(pairs) };
}

/** Says whether an auto unit exists under SuperEdge's name for it, which skips leading empty values and repeats keys. */
export function existsRenamed(group: NodeGroup, wanted: AutoUnit, units: ReadonlyMap<string, NodeUnit>): boolean {
  const values = (group.spec?.autoFindNodeKeys ?? []).toSorted().map((key) => util.getOwn(wanted.matchLabels, key));
  const joined = values.join("-").replace(/^-+/, "");
  const name = joined.length > MAX_NAME ? sha1(joined) : joined;
  const unit = name === wanted.name ? undefined : units.get(name);
  return unit !== undefined && selectsAs(unit, wanted) && autoUnitTest(group)(unit);
}

export function selectsAs({ spec }: NodeUnit, { matchLabels }: AutoUnit): boolean {
  return util.sameJson(spec?.selector?.matchLabels, matchLabels) && !spec?.selector?.matchExpressions?.length;
}
