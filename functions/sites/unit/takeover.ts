import { type PlannedCondition, takeoverHeld, util } from "lull";
import { acceptsTakeover, isTerminating, nameOf } from "lull/kinds";
import { UNIT_LABEL_VALUE } from "../labels.ts";
import { isUnmarked } from "../marks.ts";
import { type ItemId, partsOf, UNSCHEDULABLE } from "../node/items.ts";
import { asksForK3s } from "../supported.ts";
import { NodeUnit, type Takeover } from "./api.ts";

/*
 * A unit that SuperEdge ran is inherited, and `status.takeover` remembers that until the takeover is accepted. One pass
 * cannot settle it: a label is hidden from this unit only once another unit has adopted it, which may come later.
 */

/** Says why a Node is not as lull's rules would have it. */
export type Hold =
  /** It has the unit's items although the spec does not select it. */
  | { is: "left" }
  /** lull's rule would make it leave or join, since it hides a label from the selector. */
  | { is: "leaving" | "joining" }
  /** It is a member that lacks these items, which would stop Pods. */
  | { is: "lacking"; ids: ItemId[] };

/** Says whether SuperEdge ran a unit, and its takeover has not been accepted. */
export function isInherited(unit: NodeUnit): boolean {
  return !acceptsTakeover(unit) && (unit.status?.takeover !== undefined || isNewlyInherited(unit));
}

/** lull always stores `applied`. A unit that has no status still has the label that SuperEdge wrote into its spec. */
function isNewlyInherited(unit: NodeUnit): boolean {
  const { spec, status } = unit;
  if (status?.applied !== undefined) return false;
  const hasOwnLabel = util.getOwn(spec?.setNode?.labels, nameOf(unit)) === UNIT_LABEL_VALUE;
  return status?.readyRate !== undefined || (hasOwnLabel && isUnmarked(unit));
}

/** Says whether an inherited unit must not add an item: a cordon or an evicting taint that SuperEdge had not set. */
export function withholds(unit: NodeUnit, id: ItemId): boolean {
  if (!isNewlyInherited(unit)) return unit.status?.takeover?.heldItems?.includes(id) ?? false;
  return id === UNSCHEDULABLE || partsOf(id).effect === "NoExecute";
}

/** Says whether a unit's deletion waits. SuperEdge refused it, since its K3s cluster runs on the membership label. */
export function holdsDeletion(unit: NodeUnit): boolean {
  return isInherited(unit) && asksForK3s(unit);
}

export function isDeletionHeld(unit: NodeUnit): boolean {
  return isTerminating(unit) && holdsDeletion(unit);
}

export const deletionHeld = takeoverHeld(
  NodeUnit.kind,
  "The Nodes keep their items, since SuperEdge's K3s cluster runs on them",
  "remove that cluster and set spec.autonomyLevel to L3",
);

export function takeoverStatus(holds: ReadonlyMap<string, Hold>): Takeover {
  const heldItems = util.sortedUnique([...holds.values()].flatMap((hold) => (hold.is === "lacking" ? hold.ids : [])));
  return { ...(holds.size > 0 && { heldNodes: [...holds.keys()] }), ...(heldItems.length > 0 && { heldItems }) };
}

/** Gives the Ready condition that names the held Nodes, if there are any. */
export function heldCondition(holds: ReadonlyMap<string, Hold>): PlannedCondition | undefined {
  const items = util.summarize(takeoverStatus(holds).heldItems ?? [], ", ");
  const [hidden, reselect] = ["a label that a younger unit set", "select by labels that no younger unit sets"];
  const texts: [Hold["is"], (nodes: string) => string, string][] = [
    ["left", (nodes) => `The items stay on ${nodes}, which the spec no longer selects`, "make those Nodes members"],
    ["leaving", (nodes) => `The items stay on ${nodes}, selected only by ${hidden}`, reselect],
    ["joining", (nodes) => `No item is set on ${nodes}, excluded only by ${hidden}`, reselect],
    [
      "lacking",
      (nodes) => `SuperEdge did not set ${items} on ${nodes}, so lull does not`,
      `remove ${items} from the spec`,
    ],
  ];
  const found = texts.flatMap(([is, describe, cure]) => {
    const nodes = [...holds].filter(([, hold]) => hold.is === is).map(([name]) => name);
    return nodes.length > 0 ? [{ what: describe(util.summarize(nodes, ", ")), cure }] : [];
  });
  if (found.length === 0) return undefined;
  const cures = new Set(found.map(({ cure }) => cure));
  return takeoverHeld(NodeUnit.kind, found.map(({ what }) => what).join(". "), [...cures].join(" and "));
}
