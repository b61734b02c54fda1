import { Node, type RootAdmission } from "../../../shared/index.ts";
import { existingAmong, unresolvedIn } from "../references.ts";
import { warningsOf } from "../supported.ts";
import type { NodeUnit } from "./api.ts";

export const admission: RootAdmission<NodeUnit> = {
  allowsStoredErrors: true,
  rbac: [{ kind: Node, verbs: ["get", "list"] }],
  async warnings(unit, { read }) {
    const names = unit.spec?.nodes;
    return [...warningsOf(unit), ...unresolvedIn("spec.nodes", Node, names, await existingAmong(read, Node, names))];
  },
};
