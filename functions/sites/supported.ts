import { condition, type PlannedCondition } from "../../shared/index.ts";
import type { SiteSelector } from "./schema.ts";

export const SUPPORTED = "Supported";

interface UnitOrGroup {
  spec?: { autonomyLevel?: string; selector?: SiteSelector };
}

/** Lists what a unit or a group asks for that lull does not do. */
function unsupported({ spec: { autonomyLevel, selector } = {} }: UnitOrGroup): { reason: string; message: string }[] {
  const found = [];
  if (autonomyLevel === "L4" || autonomyLevel === "L5") {
    const message = `spec.autonomyLevel: ${autonomyLevel} works as L3, and no K3s cluster is built`;
    found.push({ reason: "AutonomyLevel", message });
  }
  if (Object.keys(selector?.annotations ?? {}).length > 0)
    found.push({ reason: "SelectorAnnotations", message: "spec.selector.annotations: is ignored; select by labels" });
  return found;
}

export function warningsOf(root: UnitOrGroup): string[] {
  return unsupported(root).map(({ message }) => message);
}

export function supportedCondition(root: UnitOrGroup): PlannedCondition {
  const [first] = unsupported(root);
  return first
    ? condition(SUPPORTED, false, first.reason, warningsOf(root).join("; "))
    : condition(SUPPORTED, true, "Supported", "Every field is in effect");
}
