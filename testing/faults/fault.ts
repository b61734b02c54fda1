import { PingSource, Trigger } from "../../shared/knative/kinds.ts";
import { Event, Lease } from "../../shared/kube/kinds.ts";
import type { Kind } from "../../shared/kube/objects.ts";
import type { ApiCall } from "../proxy.ts";
import type { Recording, Run } from "./run.ts";
import type { FullScenario, FullStep } from "./scenario.ts";
import { isLabelledRoot, isRootKind } from "./state.ts";

/** One run of a scenario under a fault. */
export interface Replay {
  name: string;
  /** Called once a run. What it returns plays each step. */
  start(run: Run): (step: FullStep) => Promise<unknown>;
}

export interface Fault {
  name: string;
  /** It costs real seconds, so only a scenario that names it gets it. */
  slow?: boolean;
  /** It takes too long for the sample. */
  unsampled?: boolean;
  replays(scenario: FullScenario, recording: Recording, seed: number): Replay[];
}

export const isAmong = (kinds: Kind<unknown>[], { resource }: ApiCall): boolean =>
  kinds.some(({ plural }) => plural === resource);

/** Whether a call is about the runtime's own objects, which any pass may write. */
export const isBookkeeping = (call: ApiCall): boolean => isAmong([Event, Lease, PingSource, Trigger], call);

/** The field manager of the second controller. */
export const RIVAL = "rival";

/** A root kind counts only if the scenario names it among its `children`. */
export const childKindsOf = (scenario: FullScenario): Kind<unknown>[] =>
  scenario.kinds.filter((kind) => !isRootKind(kind, scenario) || scenario.children?.includes(kind));

export const isToChild = (call: ApiCall, scenario: FullScenario): boolean =>
  call.isWrite &&
  !call.subresource &&
  !isBookkeeping(call) &&
  isAmong(childKindsOf(scenario), call) &&
  !isToLabelledRoot(call, scenario);

export const isToLabelledRoot = (call: ApiCall, scenario: FullScenario): boolean =>
  scenario.kinds.some((kind) => isAmong([kind], call) && isLabelledRoot({ ...call, kind: kind.kind }, scenario));

/** Such as `PATCH machinesets/status`, or `LIST nodes`. */
export function kindOfCall({ method, resource = "discovery", name, subresource }: ApiCall): string {
  return `${method === "GET" && !name ? "LIST" : method} ${resource}${subresource ? `/${subresource}` : ""}`;
}

/** Gives each call its number among those of its kind, from 1. */
export function callCounter(): (call: ApiCall) => number {
  const counts = new Map<string, number>();
  return (call: ApiCall) => {
    const kind = kindOfCall(call);
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return counts.get(kind) as number;
  };
}
