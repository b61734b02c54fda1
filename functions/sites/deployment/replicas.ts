import { getOwn } from "../../../shared/index.ts";
import type { EDeployment } from "./api.ts";
import type { Observed } from "./observe.ts";
import type { DeploymentView } from "./view.ts";

export const MIN_SIZE = "cluster.k8s.io/cluster-api-autoscaler-node-group-min-size";
export const MAX_SIZE = "cluster.k8s.io/cluster-api-autoscaler-node-group-max-size";
const MAX_INT32 = 2 ** 31 - 1;

export interface Size {
  /** What to apply. It is undefined when the field is left to other writers. */
  replicas?: number;
  /** Whether the spec asks for fewer, but an override with a mistyped target may be the cause. */
  held: boolean;
}

/** The size of a child for which the spec and its overrides give `given`. */
export function sizeOf(
  { root, unknownTargets }: Observed,
  given: number | undefined,
  child: DeploymentView | undefined,
): Size {
  const present = child?.appliedReplicas;
  if (present === undefined) return { replicas: given, held: false };
  // An apply that leaves out a field which only lull manages resets it to 1. So lull repeats the present value until
  // another writer changes it, which makes the field theirs.
  if (given === undefined) return { replicas: withinBounds(root, present), held: false };
  const held =
    given < present &&
    (root.spec.overrides ?? []).some(
      ({ targets, replicas = 0 }) => replicas > given && targets?.some((name) => unknownTargets.includes(name)),
    );
  return { replicas: held ? present : given, held };
}

/** The units or Nodes whose size an override sets. */
export function resizedTargets({ spec }: EDeployment): string[] {
  return (spec.overrides ?? []).flatMap(({ targets = [], replicas }) => (replicas === undefined ? [] : targets));
}

/** A bound that is no count is ignored, and so are two that contradict each other. */
function withinBounds({ metadata }: EDeployment, size: number): number {
  const [min = 0, max = MAX_INT32] = [MIN_SIZE, MAX_SIZE].map((key) => {
    const text = getOwn(metadata.annotations, key) ?? "";
    return /^\d+$/.test(text) && Number(text) <= MAX_INT32 ? Number(text) : undefined;
  });
  return min > max ? size : Math.min(Math.max(size, min), max);
}
