import { util } from "lull";
import type { EDeployment } from "./api.ts";
import type { Observed } from "./observe.ts";

export const MIN_SIZE = "cluster.k8s.io/cluster-api-autoscaler-node-group-min-size";
export const MAX_SIZE = "cluster.k8s.io/cluster-api-autoscaler-node-group-max-size";
const MAX_INT32 = 2 ** 31 - 1;

/** Decides a child's size. `given` is the spec's size for it, and undefined leaves the field to other writers. */
export function sizeOf({ root, unknownTargets }: Observed, given?: number, present?: number): number | undefined {
  if (present === undefined) return given;
  // An apply that leaves out a field which only lull manages resets it to 1. So lull repeats the present value until
  // another writer changes it, which makes the field theirs.
  if (given === undefined) return withinBounds(root, present);
  // A mistyped target may be why the spec asks for fewer, so the child does not shrink.
  const mayBeMistyped = root.spec.overrides?.some(
    ({ targets, replicas = 0 }) => replicas > given && targets?.some((name) => unknownTargets.includes(name)),
  );
  return mayBeMistyped ? Math.max(given, present) : given;
}

/** Clamps a size to the autoscaler's bounds. It ignores a bound that is no count, and a minimum above the maximum. */
function withinBounds({ metadata }: EDeployment, size: number): number {
  const [min = 0, max = MAX_INT32] = [MIN_SIZE, MAX_SIZE].map((key) => {
    const text = util.getOwn(metadata.annotations, key) ?? "";
    return /^\d+$/.test(text) && Number(text) <= MAX_INT32 ? Number(text) : undefined;
  });
  return min > max ? size : Math.min(Math.max(size, min), max);
}
