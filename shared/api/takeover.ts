import { notReady, type PlannedCondition } from "../kube/conditions.ts";
import type { Obj } from "../kube/objects.ts";

/* Adopting an object changes nothing that runs. What lull's rules would take away stays until its owner agrees. */

const TAKEOVER_ANNOTATION = "lull.dev/takeover";

/** The reason of the condition that `takeoverHeld` gives. */
export const TAKEOVER_HELD = "TakeoverHeld";

/** Says whether lull may take away what a root had before lull adopted it. */
export function acceptsTakeover({ metadata }: Pick<Obj, "metadata">): boolean {
  return metadata.annotations?.[TAKEOVER_ANNOTATION] === "accept";
}

/** Gives the Ready condition of a root of this kind that keeps something. `what` names it, and `cure` says what to change. */
export function takeoverHeld(kind: string, what: string, cure: string): PlannedCondition & { message: string } {
  const message = `${what}: ${cure}, or annotate the ${kind} with ${TAKEOVER_ANNOTATION}=accept`;
  return { ...notReady(TAKEOVER_HELD, message), message };
}
