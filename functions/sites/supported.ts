import { condition, type PlannedCondition, util } from "lull";
import { nameOf, type Obj } from "lull/kinds";
import { UNIT_LABEL_VALUE } from "./labels.ts";
import type { SiteSelector } from "./schema.ts";

export const SUPPORTED = "Supported";
const IGNORED_ITEMS = "IgnoredItems";
const LEVELS = ["L1", "L2", "L3", "L4", "L5"];

interface UnitOrGroup extends Obj {
  spec?: { autonomyLevel?: string; selector?: SiteSelector; setNode?: { labels?: Record<string, string> } };
}

interface Unsupported {
  reason: string;
  message: string;
}

/** Says whether a unit has one of the levels at which SuperEdge builds a K3s cluster on its Nodes. */
export function asksForK3s({ spec }: UnitOrGroup): boolean {
  return spec?.autonomyLevel === "L4" || spec?.autonomyLevel === "L5";
}

/** Lists what a unit or a group asks for that lull does not do. */
function unsupported(root: UnitOrGroup): Unsupported[] {
  const { autonomyLevel, selector, setNode } = root.spec ?? {};
  const found = [];
  if (asksForK3s(root)) {
    const message = `spec.autonomyLevel: ${autonomyLevel} works as L3, and no K3s cluster is built`;
    found.push({ reason: "AutonomyLevel", message });
  }
  if (autonomyLevel && !LEVELS.includes(autonomyLevel)) {
    const message = `spec.autonomyLevel: ${util.quote(String(autonomyLevel))} is not one of ${LEVELS.join(", ")}, and works as L3`;
    found.push({ reason: "AutonomyLevel", message });
  }
  if (Object.keys(selector?.annotations ?? {}).length > 0)
    found.push({ reason: "SelectorAnnotations", message: "spec.selector.annotations: is ignored; select by labels" });
  if ((util.getOwn(setNode?.labels, nameOf(root)) ?? UNIT_LABEL_VALUE) !== UNIT_LABEL_VALUE) {
    const message = `spec.setNode.labels: ${util.quote(nameOf(root))} is the membership label, whose value is ${UNIT_LABEL_VALUE}`;
    found.push({ reason: IGNORED_ITEMS, message });
  }
  return found;
}

export function warningsOf(root: UnitOrGroup): string[] {
  return unsupported(root).map(({ message }) => message);
}

/** `ignored` has the errors that admission refuses, and that a pass works around. */
export function supportedCondition(root: UnitOrGroup, ignored: string[] = []): PlannedCondition {
  const found = [...unsupported(root), ...ignored.map((message) => ({ reason: IGNORED_ITEMS, message }))];
  return found[0]
    ? condition(SUPPORTED, false, found[0].reason, found.map(({ message }) => message).join("; "))
    : condition(SUPPORTED, true, "Supported", "Every field is in effect");
}
