import { type Deployment, getOwn, identityOf, isRecord, isTrue, type Obj } from "../../../shared/index.ts";
import { UNIT_MARK } from "../names.ts";
import { bare } from "../read.ts";
import { HASH_ANNOTATION, TARGET_LABEL } from "./child.ts";

const MANAGER = identityOf("sites");
const COUNTS = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"] as const;
export type Counts = Record<(typeof COUNTS)[number], number>;

/** All that is kept of a Deployment. */
export interface DeploymentView extends Obj {
  hash?: string;
  /** Whether lull manages its selector, and so made this very object. A copy's selector belongs to whoever made it. */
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
  const counts = countsOf((field) => status[field] ?? 0);
  const wanted = spec?.replicas ?? 1;
  const entry = metadata.managedFields?.find(({ manager, operation }) => manager === MANAGER && operation === "Apply");
  const specFields = isRecord(entry?.fieldsV1) ? entry.fieldsV1["f:spec"] : undefined;
  // From the selector, which nobody can edit.
  const target = getOwn(spec?.selector.matchLabels, TARGET_LABEL) ?? "";
  return {
    ...bare(deployment),
    hash: getOwn(metadata.annotations, HASH_ANNOTATION),
    applied: isRecord(specFields) && "f:selector" in specFields,
    appliedReplicas: isRecord(specFields) && "f:replicas" in specFields ? wanted : undefined,
    target,
    atSite: getOwn(spec?.template.spec?.nodeSelector, target) === UNIT_MARK,
    counts,
    available: isTrue(deployment, "Available"),
    rolledOut:
      status.observedGeneration === metadata.generation &&
      [counts.replicas, counts.updatedReplicas, counts.availableReplicas].every((count) => count === wanted),
  };
}

export function countsOf(count: (field: keyof Counts) => number): Counts {
  return Object.fromEntries(COUNTS.map((field) => [field, count(field)])) as Counts;
}
