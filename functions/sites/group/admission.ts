import { defineRule, type RootAdmission, util } from "lull";
import { isTerminating, keyText, nameOf, placeOf } from "lull/kinds";
import { EDeployment } from "../deployment/api.ts";
import { existingAmong, unresolvedIn } from "../references.ts";
import { warningsOf } from "../supported.ts";
import { NodeUnit } from "../unit/api.ts";
import { NodeGroup } from "./api.ts";
import { validate, validateAutoKeys } from "./validate.ts";

export const admission: RootAdmission<NodeGroup> = {
  allowsStoredErrors: true,
  rbac: [{ kind: NodeUnit, verbs: ["get", "list"] }],
  validate: (group) => [...validate(group), ...validateAutoKeys(group)],
  async warnings(group, { read }) {
    const names = group.spec?.nodeUnits;
    const existing = await existingAmong(read, NodeUnit, names);
    return [...warningsOf(group), ...unresolvedIn("spec.nodeUnits", NodeUnit, names, existing)];
  },
};

/** Warns when a group that a placement names is deleted. It never refuses the delete. */
export const deleteWarning = defineRule({
  kind: NodeGroup,
  on: ["DELETE"],
  failOpen: true,
  rbac: [{ kind: EDeployment, verbs: ["list"] }],
  async validate({ old }, { read }) {
    if (!old) return { errors: [] };
    const users = await read.list(EDeployment, {}, (root) =>
      !isTerminating(root) && root.spec.placement?.nodeGroups?.includes(nameOf(old))
        ? keyText({ kind: root.kind, ...placeOf(root) })
        : undefined,
    );
    const warning =
      `NodeGroup ${nameOf(old)} is in the placement of ${util.summarize(users, ", ")}. ` +
      "Its sites keep their Deployments, unchanged, until the placement gives it up";
    return { errors: [], warnings: users.length > 0 ? [warning] : [] };
  },
});
