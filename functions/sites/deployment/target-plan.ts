import { apply, refusalsIn, util, type Write } from "lull";
import { Deployment, isOwnedBy, isTerminating, matches } from "lull/kinds";
import type { TargetStatus } from "./api.ts";
import { childFor, HASH_ANNOTATION } from "./child.ts";
import type { Observed } from "./observe.ts";
import { sizeOf } from "./replicas.ts";
import { dropMaker, sizeSetByLull } from "./restored.ts";
import type { Site } from "./site.ts";
import type { Stage } from "./stages.ts";
import { annotationsFor } from "./templates.ts";
import type { DeploymentView } from "./view.ts";

const REFUSED = "the API server refused the Deployment: ";
const MAX_ERROR_BYTES = 400;

export interface TargetPlan {
  status: TargetStatus;
  child?: DeploymentView;
  write?: Write;
  /** Whether the child lacks the root's revision, or was brought to it in this pass. */
  isUpdating?: boolean;
  /** Whether the child keeps a size above the spec's. */
  held?: boolean;
  /** Whether the spec gives no Deployment for this target, as when an override fails. */
  stalled?: boolean;
}

/** Plans one target's child. In a staged rollout, `stage` chooses its template. */
export function planTarget(
  observed: Observed,
  { name: target, deployment, child, spec: given, error, sent }: Site,
  before: TargetStatus | undefined,
  stage: Stage | undefined,
): TargetPlan {
  const { root } = observed;
  const orphan = child && !isOwnedBy(child, root) ? child : undefined;
  const done = sent.filter((each) => each.outcome === "done");
  const applied = done.filter(({ write }) => write.op === "apply").at(-1);
  // An apply that has not worked leaves no generation, so that it is wanted again.
  const generation =
    !child || applied?.lacks ? undefined : (applied?.object?.metadata.generation ?? before?.generation);
  const { replicas = 0, readyReplicas = 0 } = child?.counts ?? {};
  const status = {
    name: target,
    deployment,
    generation,
    replicas,
    readyReplicas,
    outdated: stage?.isPending || undefined,
  };
  const failed = (error: string): TargetPlan => ({
    status: { ...status, error: util.clip(error, MAX_ERROR_BYTES) },
    child,
    isUpdating: true,
  });
  if (!given) return { ...failed(error?.message ?? ""), stalled: error?.isInSpec };

  const spec = { ...given, template: stage?.running ?? given.template };
  const templates = { running: stage?.running, lastReady: stage?.lastReady };
  const size = sizeOf(observed, spec.replicas, child?.appliedReplicas ?? (orphan && sizeSetByLull(orphan, spec)));
  const held = spec.replicas !== undefined && size !== spec.replicas;
  const wanted = childFor(root, target, { ...spec, replicas: size }, annotationsFor(templates, child?.templates));
  const hasHash = child?.hash === util.getOwn(wanted.metadata.annotations, HASH_ANNOTATION);
  const isNewSpec = root.status?.observedGeneration !== root.metadata.generation;
  const isUpdating = !hasHash || stage?.isPending || (applied !== undefined && (isNewSpec || !before));
  if (child && isTerminating(child)) return { status, child, held, isUpdating };

  // Any edit of the child's spec moves its generation.
  const upToDate =
    !orphan &&
    hasHash &&
    util.sameJson(child?.templates, templates) &&
    child?.metadata.generation === generation &&
    matches({ matchLabels: wanted.metadata.labels }, child?.metadata.labels);
  // After a restore, a site that is stuck in the rollout may not be back yet.
  const turn = stage?.guard && { guard: stage.guard, waitsForRestore: true };
  const write =
    (child && dropMaker(child, sent)) ?? (upToDate ? undefined : { ...apply(Deployment, wanted, child), ...turn });
  if (!write) return { status, child, held, isUpdating };

  const refusal = refusalsIn(sent).at(-1);
  if (!refusal || refusal.fight) return { status, child, held, isUpdating, write };
  // The stored error is kept. The server's wording can vary between tries, and each change would cause an event.
  const known = !isNewSpec && before?.error?.startsWith(REFUSED);
  return { ...failed((known && before?.error) || `${REFUSED}${refusal.message}`), isUpdating };
}
