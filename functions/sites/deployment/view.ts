import { runtime, util } from "lull";
import { type Deployment, isTrue, type ManagedFields, type Obj, type Unready, whyNotRolledOut } from "lull/kinds";
import { UNIT_LABEL_VALUE } from "../labels.ts";
import { bare } from "../read.ts";
import type { PodTemplate } from "./api.ts";
import { HASH_ANNOTATION, TARGET_LABEL } from "./child.ts";
import { type Templates, templatesIn } from "./templates.ts";

const MANAGER = runtime.identityOf("sites");
const COUNTS = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"] as const;
export type Counts = Record<(typeof COUNTS)[number], number>;

/** The parts of a Deployment that sites needs. */
export interface DeploymentView extends Obj {
  hash?: string;
  /** Whether lull manages its selector, which proves that lull made it. A copy's selector has another manager. */
  applied: boolean;
  /**
   * Its `managedFields` without the writer that created it, if that was not lull's apply. While that writer shares
   * lull's fields, an apply can remove none of them.
   */
  managersWithoutMaker?: ManagedFields[];
  replicas: number;
  /** `spec.replicas`, while lull is among the managers of that field. */
  appliedReplicas?: number;
  /** The target label in its selector. */
  target: string;
  /** Whether it is pinned to a unit, and not to a Node. */
  atSite: boolean;
  counts: Counts;
  available: boolean;
  /** Why it has not rolled out. */
  unready?: Unready;
  /** As much of the Deployment as `explainRollout` reads, while it has not rolled out. */
  workload?: Obj;
  templates: Templates;
  /** Its present template, if the root is staged and `templates` does not have it. */
  liveTemplate?: PodTemplate;
}

export function viewOf(deployment: Deployment, isStaged = false): DeploymentView {
  const { metadata, spec, status = {} } = deployment;
  const { managedFields = [] } = metadata;
  const entry = managedFields.find(({ manager, operation }) => manager === MANAGER && operation === "Apply");
  const applied = manages(entry, "selector");
  // A selector is immutable, so only the write that created it can have come to manage it by an update.
  const others = managedFields.filter((each) => each.operation !== "Update" || !manages(each, "selector"));
  const { replicas = 1, paused, selector } = spec ?? {};
  const unready = whyNotRolledOut(deployment);
  // The target comes from the selector, because nobody can edit that.
  const target = util.getOwn(selector?.matchLabels, TARGET_LABEL) ?? "";
  const templates = templatesIn(deployment);
  return {
    ...bare(deployment),
    templates,
    liveTemplate: isStaged && !templates.running ? spec?.template : undefined,
    hash: util.getOwn(metadata.annotations, HASH_ANNOTATION),
    applied,
    managersWithoutMaker: applied && others.length < managedFields.length ? others : undefined,
    replicas,
    appliedReplicas: manages(entry, "replicas") ? replicas : undefined,
    target,
    atSite: util.getOwn(spec?.template.spec?.nodeSelector, target) === UNIT_LABEL_VALUE,
    counts: countsOf((field) => status[field] ?? 0),
    available: isTrue(deployment, "Available"),
    unready,
    workload: unready && { ...bare(deployment), spec: { replicas, paused, selector }, status },
  };
}

function manages(entry: ManagedFields | undefined, field: string): boolean {
  const specFields = util.isRecord(entry?.fieldsV1) ? entry.fieldsV1["f:spec"] : undefined;
  return util.isRecord(specFields) && `f:${field}` in specFields;
}

export function countsOf(count: (field: keyof Counts) => number): Counts {
  return Object.fromEntries(COUNTS.map((field) => [field, count(field)])) as Counts;
}
