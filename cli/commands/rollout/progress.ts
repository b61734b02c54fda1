import { SITES_OFFLINE } from "../../../functions/sites/deployment/conditions.ts";
import { type Condition, conditionsOf, isPaused } from "../../../shared/kube/conditions.ts";
import { isTerminating, type Obj } from "../../../shared/kube/objects.ts";
import { isHeld } from "./change.ts";

export interface Progress {
  state: "waiting" | "complete" | "failed";
  message: string;
}

/** Says how a root's rollout stands. A condition of an earlier generation tells of an earlier rollout. */
export function progressOf(root: Obj): Progress {
  if (isTerminating(root)) return { state: "failed", message: "It is being deleted" };
  const find = (type: string): Condition | undefined =>
    conditionsOf(root).find((each) => each.type === type && each.observedGeneration === root.metadata.generation);
  const [ready, rolledOut, progressing] = [find("Ready"), find("RolledOut"), find("Progressing")];
  const { message = isPaused(root) ? "Its spec is not looked at" : "lull has not seen its present spec" } = ready ?? {};
  if (ready?.status === "True" || (ready?.reason === SITES_OFFLINE && rolledOut?.status === "True"))
    return { state: "complete", message };

  const failure = [
    (ready?.reason === "RolloutHalted" || find("Stalled")?.status === "True") && ready,
    rolledOut?.reason === "RolloutFailed" && rolledOut,
    progressing?.status === "False" && progressing,
  ].find(Boolean);
  if (failure) return { state: "failed", message: failure.message ?? "" };
  return { state: "waiting", message: isHeld(root) ? `It is paused. ${message}` : message };
}
