import {
  type Batch,
  batchOf,
  byName,
  metadataOf,
  Node,
  nameOf,
  notReady,
  type Plan,
  type PlannedCondition,
  patch,
  ready,
  sortedUnique,
  stableMessage,
  summarize,
} from "../../../shared/index.ts";
import { supportedCondition } from "../supported.ts";
import type { NodeUnit } from "./api.ts";
import type { Observed } from "./observe.ts";
import { type Settlement, settle } from "./settle.ts";
import { siteOf } from "./site.ts";

export function plan({ root, nodes, others, applied, progress }: Observed): Plan<NodeUnit> {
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

  // The status must list an id before any Node has it. Otherwise its entry would count as forged, and stay for good.
  if (status.applied.some((id) => !root.status?.applied?.includes(id)))
    return { writes: [], status, statusFirst: true };
  return { writes: batch.writes, resume: batch.resume, status, finalized: patches.length === 0 };
}

function readyCondition({ open, errors }: Batch, settlements: Settlement[], slip?: string): PlannedCondition {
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
