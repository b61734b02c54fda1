import type { Reader } from "lull";
import { getAll, isTrue, Node, nameOf } from "lull/kinds";
import { AMONG_MANY } from "../read.ts";
import { isOffline, NodeUnit } from "../unit/api.ts";
import { type EDeployment, modeOf } from "./api.ts";

/** Lists the targets that have no Ready Node. Only a staged rollout needs to know. */
export async function readOffline(root: EDeployment, names: string[], read: Reader): Promise<string[]> {
  if (!root.spec.rollout) return [];
  const lookup = { names, ...AMONG_MANY };
  const offline =
    modeOf(root) === "Site"
      ? await getAll(read, NodeUnit, lookup, (unit) => (isOffline(unit) ? nameOf(unit) : undefined))
      : await getAll(read, Node, lookup, (node) => (isTrue(node, "Ready") ? undefined : nameOf(node)));
  return offline.sort();
}

/** Says whether a staged root's status is wrong about one of its targets being offline. */
export function misjudges({ spec, status }: EDeployment, target: string, isOfflineNow: boolean): boolean {
  return spec.rollout !== undefined && isOfflineNow !== (status?.offlineSites?.includes(target) ?? false);
}
