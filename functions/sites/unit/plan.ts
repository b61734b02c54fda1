import {
  type Batch,
  batchOf,
  byName,
  isTerminating,
  metadataOf,
  Node,
  nameOf,
  notReady,
  type Plan,
  type PlannedCondition,
  patch,
  ready,
  resolvedRefs,
  sortedUnique,
  stableMessage,
  summarize,
} from "../../../shared/index.ts";
import { unresolvedIn } from "../references.ts";
import { membersKept, type Slip } from "../slips.ts";
import { supportedCondition } from "../supported.ts";
import { keepAges } from "./age.ts";
import type { NodeUnit } from "./api.ts";
import type { Observed } from "./observe.ts";
import { type Settlement, settle } from "./settle.ts";
import { siteOf } from "./site.ts";

export function plan({ root, nodes, others, applied, progress }: Observed): Plan<NodeUnit> {
  const othersByName = new Map(others.map((other) => [nameOf(other), other]));
  const existing = new Set(nodes.map(nameOf));
  const site = siteOf(root, othersByName, existing, applied);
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
    conditions: [
      readyCondition(batch, settlements, site.slip),
      supportedCondition(root),
      ...(isTerminating(root) ? [] : [resolvedRefs(unresolvedIn("spec.nodes", Node, root.spec?.nodes, existing))]),
    ],
  };

  // The status must list an id before any Node has it. Otherwise its entry would count as forged, and stay for good.
  if (status.applied.some((id) => !root.status?.applied?.includes(id)))
    return { writes: [], status, statusFirst: true };
  const writes = [...batch.writes, ...(others.length > 0 ? keepAges([root, ...others]) : [])];
  // Any Node that a restore brings back later may be a member.
  return { writes, resume: batch.resume, status, finalized: patches.length === 0, openEnded: true };
}

function readyCondition({ open, errors }: Batch, settlements: Settlement[], slip?: Slip): PlannedCondition {
  const conflicting = settlements.filter(({ conflicts }) => conflicts.length > 0);
  const kept = settlements.filter((each) => each.kept).map(({ node }) => nameOf(node));
  if (open > 0) return notReady("Progressing", `Nodes left to patch: at most ${open}`);
  if (slip && kept.length > 0) return membersKept(`The items stay on ${summarize(kept, ", ")}`, slip);
  if (conflicting.length > 0) {
    const named = conflicting.map(({ node, conflicts }) => `${nameOf(node)} (${summarize(conflicts, ", ")})`);
    return notReady("Conflict", `Another value is in the way, and stays until it is removed, on ${summarize(named)}`);
  }
  if (errors.length > 0)
    return stableMessage(notReady("NodeError", `The API server refused to patch ${summarize(errors)}`));
  return ready(`Nodes with all their items: ${settlements.filter(({ listed }) => listed).length}`);
}
