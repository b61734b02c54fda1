import { defineRule, type RootAdmission } from "lull";
import { Node, nameOf } from "lull/kinds";
import { existingAmong, unresolvedIn } from "../references.ts";
import { asksForK3s, warningsOf } from "../supported.ts";
import { NodeUnit } from "./api.ts";
import { deletionHeld, holdsDeletion } from "./takeover.ts";
import { unsafeErrors } from "./unsafe.ts";
import { validate } from "./validate.ts";

export const admission: RootAdmission<NodeUnit> = {
  allowsStoredErrors: true,
  rbac: [{ kind: Node, verbs: ["get", "list"] }],
  validate: (unit) => [...validate(unit), ...unsafeErrors(unit)],
  async warnings(unit, { read }) {
    const names = unit.spec?.nodes;
    return [...warningsOf(unit), ...unresolvedIn("spec.nodes", Node, names, await existingAmong(read, Node, names))];
  },
};

/** Warns when a unit is deleted on which SuperEdge has built a K3s cluster. It never refuses the delete. */
export const deleteWarning = defineRule({
  kind: NodeUnit,
  on: ["DELETE"],
  failOpen: true,
  validate: async ({ old }) => ({ errors: [], warnings: old ? k3sWarnings(old) : [] }),
});

function k3sWarnings(unit: NodeUnit): string[] {
  if (holdsDeletion(unit)) return [`NodeUnit ${nameOf(unit)} stays for now. ${deletionHeld.message}`];
  // SuperEdge sets this reference when it builds the cluster.
  return asksForK3s(unit) && unit.spec?.unitCredentialConfigMapRef
    ? [`The Pods of SuperEdge's K3s cluster stop when the Nodes lose the label ${nameOf(unit)}`]
    : [];
}
