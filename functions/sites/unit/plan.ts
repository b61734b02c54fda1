import {
  type Batch,
  batchOf,
  condition,
  keptStatus,
  notReady,
  type Plan,
  type PlannedCondition,
  patch,
  ready,
  resolvedRefs,
  stableMessage,
  util,
} from "lull";
import { byName, isTerminating, metadataOf, Node, nameOf } from "lull/kinds";
import { unresolvedIn } from "../references.ts";
import { membersKept, type Slip } from "../slips.ts";
import { supportedCondition } from "../supported.ts";
import { keepAges } from "./age.ts";
import { NODE_PROBLEMS, NODES_HEALTHY, type NodeUnit } from "./api.ts";
import type { Observed } from "./observe.ts";
import { type Settlement, settle } from "./settle.ts";
import { siteOf } from "./site.ts";
import { deletionHeld, heldCondition, isDeletionHeld, takeoverStatus } from "./takeover.ts";
import { unsafeErrors } from "./unsafe.ts";

export function plan({ root, nodes, others, applied, progress }: Observed): Plan<NodeUnit> {
  if (isDeletionHeld(root))
    return { writes: [], status: { ...keptStatus(root), conditions: [deletionHeld, supportedCondition(root)] } };
  const othersByName = new Map(others.map((other) => [nameOf(other), other]));
  const existing = new Set(nodes.map(nameOf));
  const site = siteOf(root, othersByName, existing, applied);
  const settlements = nodes.toSorted(byName).map((node) => settle(site, node));
  const patches = settlements.flatMap((each) => (each.patch ? [patch(metadataOf(Node), each.node, each.patch)] : []));
  const batch = batchOf(patches, progress);

  const listed = settlements.filter((each) => each.listed).map(({ node }) => node);
  const readyNodes = listed.filter((node) => node.ready).map(nameOf);
  const notReadyNodes = listed.filter((node) => !node.ready).map(nameOf);
  const conflictNodes = settlements.filter(({ conflicts }) => conflicts.length > 0).map(({ node }) => nameOf(node));
  const named = isTerminating(root) ? [] : (root.spec?.nodes ?? []);
  const missing = util.sortedUnique(named).filter((name) => !existing.has(name));
  const holds = new Map(settlements.flatMap(({ node, hold }) => (hold ? [[nameOf(node), hold]] : [])));
  const status = {
    readyNodes,
    notReadyNodes,
    ...(missing.length > 0 && { missingNodes: missing }),
    readyRate: `${readyNodes.length}/${listed.length}`,
    applied: util.sortedUnique(settlements.flatMap(({ ids }) => ids)),
    conflictNodes,
    ...(site.inherited && { takeover: takeoverStatus(holds) }),
    conditions: [
      readyCondition(batch, settlements, site.slip, heldCondition(holds)),
      supportedCondition(root, unsafeErrors(root)),
      healthCondition({ conflict: conflictNodes, missing, "not ready": notReadyNodes }),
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

/** Names the first few Nodes of each problem, whatever Ready's reason is. */
function healthCondition(problems: Record<string, string[]>): PlannedCondition {
  const found = Object.entries(problems).filter(([, names]) => names.length > 0);
  const message = found.map(([problem, names]) => `${problem}: ${util.summarize(names, ", ")}`).join("; ");
  return message
    ? condition(NODES_HEALTHY, false, NODE_PROBLEMS, message)
    : condition(NODES_HEALTHY, true, NODES_HEALTHY, "No Node is in conflict, missing or not ready");
}

function readyCondition(
  { open, errors }: Batch,
  settlements: Settlement[],
  slip?: Slip,
  held?: PlannedCondition,
): PlannedCondition {
  const conflicting = settlements.filter(({ conflicts }) => conflicts.length > 0);
  const kept = settlements.filter((each) => each.kept).map(({ node }) => nameOf(node));
  if (open > 0) return notReady("Progressing", `Nodes left to patch: at most ${open}`);
  if (slip && kept.length > 0) return membersKept(`The items stay on ${util.summarize(kept, ", ")}`, slip);
  if (held && errors.length === 0) return held;
  if (conflicting.length > 0) {
    const named = conflicting.map(({ node, conflicts }) => `${nameOf(node)} (${util.summarize(conflicts, ", ")})`);
    return notReady(
      "Conflict",
      `Another value is in the way, and stays until it is removed, on ${util.summarize(named)}`,
    );
  }
  if (errors.length > 0)
    return stableMessage(notReady("NodeError", `The API server refused to patch ${util.summarize(errors)}`));
  return ready(`Nodes with all their items: ${settlements.filter(({ listed }) => listed).length}`);
}
