import { util } from "lull";
import { isEmptySelector, isRestored, isTerminating, matches, nameOf, type Obj, type Selector } from "lull/kinds";
import { GROUP_LABEL_VALUE, UNIT_LABEL_VALUE } from "../labels.ts";
import { annotationId, type ItemId, type Items, labelId, taintId, UNSCHEDULABLE } from "../node/items.ts";
import { holdersOf, type NodeView } from "../node/view.ts";
import { type Slip, slipIn } from "../slips.ts";
import { byFirstCreation } from "./age.ts";
import { type NodeUnit, nodesOf } from "./api.ts";
import { isInherited, withholds } from "./takeover.ts";
import { unsafeItems } from "./unsafe.ts";
import { validate } from "./validate.ts";

/** A unit's spec and status, prepared once so that they can be compared with many Nodes. */
export interface Site {
  name: string;
  /** The items that each member gets. */
  items: Items;
  /** The ids that the spec asks for, and that lull neither sets on a member nor takes off it. */
  ignored: ReadonlySet<ItemId>;
  /** The ids whose entries in a Node's record are trusted. */
  applied: ReadonlySet<ItemId>;
  /** Whether the unit comes from a backup, and so has lost its status. */
  restored: boolean;
  /** The label keys that the selector reads. */
  selectorKeys: string[];
  isMember(node: NodeView): boolean;
  /** It is set while the unit is inherited from SuperEdge. */
  inherited?: {
    /** Tests membership as SuperEdge does, which hides no label from the selector. */
    isMember(node: NodeView): boolean;
    withholds(id: ItemId): boolean;
  };
  /** Describes a slip in the spec's members, if there is one. */
  slip?: Slip;
  /** The Nodes that keep their items because of that slip, even if they are no longer members. */
  kept: ReadonlySet<string>;
}

/**
 * Prepares a unit. `others` must hold the units that have put one of the selector's labels on a Node, and `existing`
 * must hold the Nodes in `spec.nodes` that exist.
 */
export function siteOf(
  unit: NodeUnit,
  others: ReadonlyMap<string, Obj>,
  existing: ReadonlySet<string>,
  applied = unit.status?.applied,
): Site {
  // A terminating unit is finalized even if its spec is invalid. That spec is then ignored.
  const spec = (validate(unit).length === 0 && unit.spec) || {};
  const { selector = {}, nodes } = spec;
  const named = new Set(nodes);
  const selectorKeys = keysOf(selector);

  const slip = isTerminating(unit) ? undefined : slipIn("spec.nodes", nodes, selectorKeys.length > 0, existing);

  const isOlder = (name: string): boolean => {
    const other = others.get(name);
    return name !== nameOf(unit) && (!other || byFirstCreation(other, unit) < 0);
  };
  // A label that lull set counts only if an older unit holds it, so two units cannot undo each other for ever.
  const counts = (node: NodeView, key: string): boolean => {
    const holders = holdersOf(node, key);
    return holders.length === 0 || holders.some(isOlder);
  };
  const isSelected = (node: NodeView): boolean => {
    const seen = selectorKeys
      .filter((key) => counts(node, key))
      .map((key) => [key, util.getOwn(node.metadata.labels, key)]);
    return selectorKeys.length > 0 && matches(selector, Object.fromEntries(seen));
  };

  const inherited = {
    isMember: (node: NodeView) =>
      named.has(nameOf(node)) || (selectorKeys.length > 0 && matches(selector, node.metadata.labels)),
    withholds: (id: ItemId) => withholds(unit, id),
  };
  const ignored = new Set(unsafeItems({ ...unit, spec }).keys());

  return {
    name: nameOf(unit),
    items: new Map([...itemsOf({ ...unit, spec })].filter(([id]) => !ignored.has(id))),
    ignored,
    applied: new Set(applied),
    restored: isRestored(unit),
    selectorKeys,
    isMember: (node) => !isTerminating(unit) && (named.has(nameOf(node)) || isSelected(node)),
    inherited: isInherited(unit) && !isTerminating(unit) ? inherited : undefined,
    slip,
    kept: new Set(slip ? nodesOf(unit) : []),
  };
}

export function keysOf({ matchLabels = {}, matchExpressions = [] }: Selector): string[] {
  return [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
}

/** Gives a selector for listing candidates, or undefined if no Node can match. Negative terms are checked later. */
export function positiveTerms(selector: Selector = {}): Selector | undefined {
  if (isEmptySelector(selector)) return undefined;
  const matchExpressions = selector.matchExpressions?.filter(({ operator }) => ["In", "Exists"].includes(operator));
  return { matchLabels: selector.matchLabels, matchExpressions };
}

function itemsOf({ metadata: { name, labels: ownLabels = {} }, spec }: NodeUnit): Items {
  const { labels = {}, annotations = {}, taints = [] } = spec?.setNode ?? {};
  const items = new Map<ItemId, string>();
  const add = (id: ItemId, value: string): unknown => items.has(id) || items.set(id, value);
  add(labelId(name), UNIT_LABEL_VALUE);
  for (const [group, value] of Object.entries(ownLabels)) if (value === GROUP_LABEL_VALUE) add(labelId(group), name);
  for (const [key, value] of Object.entries(labels)) add(labelId(key), value);
  for (const [key, value] of Object.entries(annotations)) add(annotationId(key), value);
  for (const taint of taints) add(taintId(taint), taint.value ?? "");
  if (spec?.unschedulable) add(UNSCHEDULABLE, "true");
  return items;
}
