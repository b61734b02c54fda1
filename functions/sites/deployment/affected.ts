import {
  conditionOf,
  fieldSelector,
  isPaused,
  isTerminating,
  isTrue,
  type Key,
  keyOf,
  matches,
  nameOf,
  type Obj,
  type Reader,
} from "../../../shared/index.ts";
import type { NodeGroup } from "../group/api.ts";
import type { NodeChanges } from "../node/changes.ts";
import { EDeployment, type Mode, RESOLVED_REFS } from "./api.ts";
import { unitsNamed } from "./targets.ts";

/** The EDeployments of a mode that pass `test`. One with no mode yet has a pass coming, by its own status write. */
export function edeploymentsWhere(read: Reader, mode: Mode, test: (root: EDeployment) => boolean): Promise<Key[]> {
  return read.list(EDeployment, { fields: fieldSelector("status.mode", mode) }, (root) =>
    !isPaused(root) && reasonOf(root) !== "InvalidSpec" && test(root) ? keyOf(root) : undefined,
  );
}

function reasonOf(root: EDeployment): string | undefined {
  return conditionOf(root, "Ready")?.reason;
}

function targetsOf({ status }: EDeployment): Set<string> {
  return new Set(status?.targets?.map(({ name }) => name));
}

export function isAffectedByNodes(root: EDeployment, { nodes, gone }: NodeChanges): boolean {
  // Its status cannot list the targets, so every heartbeat would look like a new one.
  if (reasonOf(root) === "TooManyTargets") return gone.length > 0;
  const targets = targetsOf(root);
  const selector = { matchLabels: root.spec.template.spec?.nodeSelector };
  return (
    gone.some((name) => targets.has(name)) ||
    nodes.some((node) => matches(selector, node.metadata.labels) !== targets.has(nameOf(node)))
  );
}

export function isAffectedByUnits(root: EDeployment, present: Obj[], gone: string[], groups: NodeGroup[]): boolean {
  // Any unit could be the one that it waits for.
  if (!isTrue(root, RESOLVED_REFS)) return true;
  const targets = targetsOf(root);
  const named = new Set(unitsNamed(root.spec.placement, groups));
  return (
    gone.some((name) => targets.has(name) || named.has(name)) ||
    present.some((unit) => (named.has(nameOf(unit)) && !isTerminating(unit)) !== targets.has(nameOf(unit)))
  );
}
