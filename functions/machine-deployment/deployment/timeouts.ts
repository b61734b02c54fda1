import { util } from "lull";
import { uidOf } from "lull/kinds";
import { type HealingRecord, type Machine, STARTUP_TIMEOUT, UNHEALTHY_AFTER } from "../api.ts";
import type { HealthPolicy } from "./annotations.ts";
import type { DeploymentState } from "./state.ts";

/** The status remembers this many Nodes that are gone. The time of a further one starts when there is room for it. */
const MAX_GONE_NODES = 100;

/** Says when a Machine that is not ready will count as dead. */
export interface Timeout {
  machine: Machine;
  dueAt: Date;
  timeoutMs: number;
  reason: string;
}

/** Gives the timeouts that are running. Nothing shows when a Node was deleted, so `goneNodes` must be stored. */
export function timeoutsOf(
  { root, states, unreadySince }: DeploymentState,
  { unhealthyAfterMs, startupTimeoutMs }: HealthPolicy,
  resumedAt: string | undefined,
  now: Date,
): { timeouts: Timeout[]; goneNodes: HealingRecord["goneNodes"] } {
  const unready = states.flatMap(({ live }) => live.filter(({ ready }) => !ready).map(({ machine }) => machine));
  const stored = new Map(root.status?.healing?.goneNodes?.map(({ uid, since }) => [uid, since]));
  const goneNodes = unready
    .filter((machine) => unhealthyAfterMs && hasHadNode(machine) && !unreadySince.has(nodeNameOf(machine)))
    .map((machine) => ({ uid: uidOf(machine), since: stored.get(uidOf(machine)) ?? util.timestamp(now) }))
    .sort((a, b) => util.compareText(a.since, b.since) || util.compareText(a.uid, b.uid))
    .slice(0, MAX_GONE_NODES);

  const timeouts = unready.flatMap((machine): Timeout[] => {
    const { creationTimestamp, uid } = machine.metadata;
    const timeout = (
      key: string,
      timeoutMs: number | undefined,
      what: string,
      ...times: (string | undefined)[]
    ): Timeout[] => {
      // A Node's own clock may be behind, but no Machine has been dead for longer than it has existed.
      const since = Math.max(...[creationTimestamp, ...times].flatMap((time) => (time ? Date.parse(time) : [])));
      const reason = `${what} for longer than the ${root.metadata.annotations?.[key]} of ${key}`;
      return timeoutMs ? [{ machine, dueAt: new Date(since + timeoutMs), timeoutMs, reason }] : [];
    };
    if (!hasHadNode(machine)) return timeout(STARTUP_TIMEOUT, startupTimeoutMs, "this Machine has had no Node");
    const node = nodeNameOf(machine);
    if (unreadySince.has(node))
      return timeout(
        UNHEALTHY_AFTER,
        unhealthyAfterMs,
        `its Node ${node} has been not Ready`,
        unreadySince.get(node),
        resumedAt,
      );
    const gone = goneNodes.find((each) => each.uid === uid);
    return gone ? timeout(UNHEALTHY_AFTER, unhealthyAfterMs, "its Node has been gone", gone.since, resumedAt) : [];
  });
  return { timeouts, goneNodes: goneNodes.length > 0 ? goneNodes : undefined };
}

function nodeNameOf({ status }: Machine): string {
  return status?.nodeRef?.name ?? "";
}

function hasHadNode(machine: Machine): boolean {
  return Boolean(nodeNameOf(machine) || machine.status?.versions);
}
