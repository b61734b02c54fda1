import type { RootAdmission } from "lull";
import { Node } from "lull/kinds";
import { NodeGroup } from "../group/api.ts";
import { NodeUnit } from "../unit/api.ts";
import type { EDeployment } from "./api.ts";
import { labelWarnings } from "./labels.ts";
import { readTargets, unresolvedOverrides } from "./references.ts";
import { validate, validateImages } from "./validate.ts";

export const admission: RootAdmission<EDeployment> = {
  allowsStoredErrors: true,
  rbac: [Node, NodeUnit, NodeGroup].map((kind) => ({ kind, verbs: ["get", "list"] })),
  validate: (root) => [...validate(root), ...validateImages(root)],
  async warnings(root, { read }) {
    const { missing, unknownTargets } = await readTargets(root, read);
    return [...labelWarnings(root), ...missing, ...unresolvedOverrides(root, unknownTargets)];
  },
};
