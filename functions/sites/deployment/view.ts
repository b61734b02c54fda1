import {
  type Deployment,
  getOwn,
  identityOf,
  isRecord,
  isTrue,
  type Obj,
  whyNotRolledOut,
} from "../../../shared/index.ts";
import { UNIT_LABEL_VALUE } from "../labels.ts";
import { bare } from "../read.ts";
import { HASH_ANNOTATION, TARGET_LABEL } from "./child.ts";

const MANAGER = identityOf("sites");
const COUNTS = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"] as const;
export type Counts = Record<(typeof COUNTS)[number], number>;

/** The parts of a Deployment that sites needs. */
export interface DeploymentView extends Obj {
  hash?: string;
  /** Whether lull manages its selector, which proves that lull made it. A copy's selector has another manager. */
  applied: boolean;
  /** `spec.replicas`, while lull is among the managers of that field. */
  appliedReplicas?: number;
  /** The target label in its selector. */
  target: string;
  /** Whether it is pinned to a unit, and not to a Node. */
  atSite: boolean;
  counts: Counts;
  available: boolean;
  rolledOut: boolean;
}

export function viewOf(deployment: Deployment): DeploymentView {
  const { metadata, spec, status = {} } = deployment;
  const entry = metadata.managedFields?.find(({ manager, operation }) => manager === MANAGER && operation === "Apply");
  const specFields = isRecord(entry?.fieldsV1) ? entry.fieldsV1["f:spec"] : undefined;
  // The target comes from the selector, because nobody can edit that.
  const target = getOwn(spec?.selector.matchLabels, TARGET_LABEL) ?? "";
  return {
    ...bare(deployment),
    hash: getOwn(metadata.annotations, HASH_ANNOTATION),
    applied: isRecord(specFields) && "f:selector" in specFields,
    appliedReplicas: isRecord(specFields) && "f:replicas" in specFields ? (spec?.replicas ?? 1) : undefined,
    target,
    atSite: getOwn(spec?.template.spec?.nodeSelector, target) === UNIT_LABEL_VALUE,
    counts: countsOf((field) => status[field] ?? 0),
    available: isTrue(deployment, "Available"),
    rolledOut: !whyNotRolledOut(deployment),
  };
}

export function countsOf(count: (field: keyof Counts) => number): Counts {
  return Object.fromEntries(COUNTS.map((field) => [field, count(field)])) as Counts;
}
