import {
  byName,
  finishStatus,
  invalidSpec,
  keptStatus,
  metadataOf,
  Node,
  nameOf,
  notReady,
  type Plan,
  type PlannedCondition,
  patch,
  ready,
  setStatus,
  sortedUnique,
  stableMessage,
  summarize,
} from "../../../shared/index.ts";
import { type Batch, batchOf } from "../batch.ts";
import { SUPPORTED, supportedCondition } from "../supported.ts";
import { NodeUnit } from "./api.ts";
import { faultsOf } from "./faults.ts";
import type { Observed } from "./observe.ts";
import { type Settlement, settle } from "./settle.ts";
import { siteOf } from "./site.ts";

export function plan(observed: Observed, now: Date): Plan<NodeUnit> {
  const { root } = observed;
  const faults = faultsOf(root);
  if (faults.length === 0) return converge(observed, now).plan;
  // The rest of the status stays, since it is what a later pass undoes by.
  return { writes: [], status: { ...keptStatus(root), conditions: [invalidSpec(faults), supportedCondition(root)] } };
}

/** A unit that is being deleted has no members, so converging withdraws its items. */
export function finalize(observed: Observed, now: Date): Plan<NodeUnit> & { release: boolean } {
  const { plan, settled } = converge(observed, now);
  return { ...plan, release: settled };
}

function converge(
  { root, nodes, others, applied, progress }: Observed,
  now: Date,
): { plan: Plan<NodeUnit>; settled: boolean } {
  const othersByName = new Map(others.map((other) => [nameOf(other), other]));
  const site = siteOf(root, othersByName, new Set(nodes.map(nameOf)), applied);
  const settlements = nodes.toSorted(byName).map((node) => settle(site, node));
  const patches = settlements.flatMap((each) => (each.patch ? [patch(metadataOf(Node), each.node, each.patch)] : []));
  const batch = batchOf(patches, progress);

  const listed = settlements.filter((each) => each.listed).map(({ node }) => node);
  const readyNodes = listed.filter((node) => node.ready).map(nameOf);
  const conflicting = settlements.filter(({ conflicts }) => conflicts.length > 0);
  const status = {
    readyNodes,
    notReadyNodes: listed.filter((node) => !node.ready).map(nameOf),
    readyRate: `${readyNodes.length}/${listed.length}`,
    applied: sortedUnique(settlements.flatMap(({ ids }) => ids)),
    conflictNodes: conflicting.map(({ node }) => nameOf(node)),
    unitClusterStatus: root.status?.unitClusterStatus,
    conditions: [readyCondition(batch, settlements, site.slip), supportedCondition(root)],
  };

  // An id that is on a Node but not in the status would be taken for forged, and never be taken off.
  const announced = status.applied.every((id) => root.status?.applied?.includes(id));
  const plan = announced
    ? { writes: batch.writes, resume: batch.resume, status }
    : { writes: [setStatus(NodeUnit, root, finishStatus(root, status, now, [SUPPORTED]))] };
  return { plan, settled: announced && patches.length === 0 };
}

function readyCondition(
  { open, errors }: Batch,
  settlements: Settlement[],
  slip: string | undefined,
): PlannedCondition {
  const conflicting = settlements.filter(({ conflicts }) => conflicts.length > 0);
  const kept = settlements.filter((each) => each.kept).map(({ node }) => nameOf(node));
  if (open > 0) return notReady("Progressing", `Nodes left to patch: at most ${open}`);
  if (kept.length > 0) return notReady("MembersKept", `The items stay on ${summarize(kept, ", ")}, because ${slip}`);
  if (conflicting.length > 0) {
    const named = conflicting.map(({ node, conflicts }) => `${nameOf(node)} (${summarize(conflicts, ", ")})`);
    return notReady("Conflict", `Another value is in the way, and stays until it is removed, on ${summarize(named)}`);
  }
  if (errors.length > 0)
    return stableMessage(notReady("NodeError", `The API server refused to patch ${summarize(errors)}`));
  return ready(`Nodes with all their items: ${settlements.filter(({ listed }) => listed).length}`);
}
