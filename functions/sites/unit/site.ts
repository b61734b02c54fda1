import {
  byAge,
  isEmptySelector,
  isTerminating,
  matches,
  nameOf,
  type Obj,
  type Selector,
} from "../../../shared/index.ts";
import { GROUP_MARK, UNIT_MARK } from "../names.ts";
import { annotationId, type ItemId, type Items, labelId, taintId, UNSCHEDULABLE } from "../node/items.ts";
import { holdersOf, type NodeView } from "../node/view.ts";
import { slipIn } from "../slips.ts";
import { type NodeUnit, nodesOf } from "./api.ts";
import { faultsOf } from "./faults.ts";

/** A unit in the form in which it is held against each Node. */
export interface Site {
  name: string;
  /** What each member gets. */
  items: Items;
  /** The ids whose entries in a record are believed. */
  applied: ReadonlySet<ItemId>;
  /** The labels that decide who is a member. */
  selectorKeys: string[];
  isMember(node: NodeView): boolean;
  /** The sign of a slip in the spec's members, if there is one. */
  slip?: string;
  /** Whether a Node that is no member keeps its items, because of that slip. */
  keeps(node: NodeView): boolean;
}

/**
 * `others` holds at least the units that have put one of the selector's labels on a Node, and `existing` at least the
 * Nodes in `spec.nodes` that exist.
 */
export function siteOf(
  unit: NodeUnit,
  others: ReadonlyMap<string, Obj>,
  existing: ReadonlySet<string>,
  applied = unit.status?.applied,
): Site {
  // An invalid spec gets this far only on its way out, and nothing in it is acted on.
  const spec = (faultsOf(unit).length === 0 && unit.spec) || {};
  const { selector = {}, nodes } = spec;
  const named = new Set(nodes);
  const selectorKeys = keysOf(selector);

  const slip = isTerminating(unit)
    ? undefined
    : slipIn("spec.nodes", nodes, selectorKeys.length > 0, (name) => existing.has(name));
  const kept = new Set(slip ? nodesOf(unit) : []);

  const isOlder = (name: string): boolean => {
    const other = others.get(name);
    return name !== nameOf(unit) && (!other || byAge(other, unit) < 0);
  };
  // A unit can depend only on older ones, so no two can undo each other for ever.
  const counts = (node: NodeView, key: string): boolean => {
    const holders = holdersOf(node, key);
    return holders.length === 0 || holders.some(isOlder);
  };
  const isSelected = (node: NodeView): boolean => {
    const { labels = {} } = node.metadata;
    const seen = selectorKeys.filter((key) => Object.hasOwn(labels, key) && counts(node, key));
    return (
      selectorKeys.length > 0 && matches(selector, Object.fromEntries(seen.map((key) => [key, labels[key] ?? ""])))
    );
  };

  return {
    name: nameOf(unit),
    items: itemsOf({ ...unit, spec }),
    applied: new Set(applied),
    selectorKeys,
    isMember: (node) => !isTerminating(unit) && (named.has(nameOf(node)) || isSelected(node)),
    slip,
    keeps: (node) => kept.has(nameOf(node)),
  };
}

export function keysOf({ matchLabels = {}, matchExpressions = [] }: Selector): string[] {
  return [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
}

/** What every selected Node's real labels match. Undefined if the selector matches no Node. */
export function positiveTerms(selector: Selector = {}): Selector | undefined {
  if (isEmptySelector(selector)) return undefined;
  const matchExpressions = selector.matchExpressions?.filter(({ operator }) => ["In", "Exists"].includes(operator));
  return { matchLabels: selector.matchLabels, matchExpressions };
}

function itemsOf({ metadata: { name, labels: ownLabels = {} }, spec }: NodeUnit): Items {
  const { labels = {}, annotations = {}, taints = [] } = spec?.setNode ?? {};
  const items = new Map<ItemId, string>();
  const add = (id: ItemId, value: string): unknown => items.has(id) || items.set(id, value);
  add(labelId(name), UNIT_MARK);
  for (const [group, value] of Object.entries(ownLabels)) if (value === GROUP_MARK) add(labelId(group), name);
  for (const [key, value] of Object.entries(labels)) add(labelId(key), value);
  for (const [key, value] of Object.entries(annotations)) add(annotationId(key), value);
  for (const taint of taints) add(taintId(taint), taint.value ?? "");
  if (spec?.unschedulable) add(UNSCHEDULABLE, "true");
  return items;
}
