import { DaemonSet, Deployment, Node, ResourceQuota, Secret, StatefulSet } from "../../../shared/kube/kinds.ts";
import {
  type GroupKind,
  includesKind,
  keyText,
  type NamespacedName,
  type Obj,
  sameKind,
} from "../../../shared/kube/objects.ts";
import { compareQuantities, parseQuantity } from "../../../shared/kube/quantity.ts";
import type { Difference } from "../../../shared/util/json.ts";
import { compareText } from "../../../shared/util/text.ts";
import { ROOTS } from "../cluster/target.ts";
import { changesBetween, type PlannedWrite } from "./diff.ts";
import type { Entry } from "./overlay.ts";

export type Effect = "delete" | "create" | "change";

/** How one object differs once all is at rest. */
export interface NetChange extends NamespacedName {
  effect: Effect;
  apiVersion: string;
  kind: string;
  /** The roots that write to it. */
  by: string[];
  /** Why it is deleted. */
  reason?: string;
  /** The deleted object that takes it along. */
  with?: string;
  body?: object;
  changes?: Difference[];
  withheld?: boolean;
  /** Is set if its Pods are replaced. */
  restarts?: boolean;
  /** The paths of the changes that take something away. */
  losses?: string[];
  /** Is set if only its status, owners, finalizers or lull's own annotations and labels change, or a root gains labels. */
  marksOnly?: boolean;
}

const WORKLOADS = [Deployment, StatefulSet, DaemonSet];
const MARK = /^\/status(\/|$)|^\/metadata\/(finalizers|ownerReferences|annotations\/([^/]*\.)?lull\.dev~1)/;
const OWN_LABEL = /^\/metadata\/labels\/([^/]*\.)?lull\.dev~1/;

/** Gives the net change of each object that has one. An object that is deleted and made again has two. */
export function netChangesOf({ kind, at, before, after, by, deletion, withheld, isAssumed }: Entry): NetChange[] {
  const place = { apiVersion: kind.apiVersion, kind: kind.kind, ...at, by };
  const hidden = withheld || sameKind(kind, Secret) ? { withheld: true } : undefined;
  const isNew = after && !after.metadata.deletionTimestamp && (!before || deletion);
  if (deletion || !before || !after) {
    return [
      ...(before && !isAssumed ? [{ effect: "delete" as const, ...place, ...deletion }] : []),
      ...(isNew ? [{ effect: "create" as const, ...place, ...(hidden ?? { body: bodyOf(after) }) }] : []),
    ];
  }
  const changes = by.length > 0 ? changesBetween(comparable(before), comparable(after)) : [];
  return changes.length === 0 ? [] : [{ effect: "change", ...place, ...(hidden ?? judged(kind, changes)) }];
}

/** Gives the net change of a write that a root's preview has described. */
export function netChangeFor(write: PlannedWrite, root: string): NetChange {
  const { op, apiVersion, kind, namespace, name, reason, changes = [] } = write;
  const place = { apiVersion, kind, namespace, name, by: [root] };
  if (op === "delete") return { effect: op, ...place, reason };
  return op === "create"
    ? { effect: op, ...place, withheld: true }
    : { effect: "change", ...place, ...judged(write, changes) };
}

/** Sorts deletes first, then restarts and losses, other changes, creates, and last the changes of marks alone. */
export function byWeight(a: NetChange, b: NetChange): number {
  const rankOf = ({ effect, restarts, losses, marksOnly }: NetChange): number =>
    [effect === "delete", restarts, losses, effect === "change" && !marksOnly, effect === "create", true].findIndex(
      Boolean,
    );
  return rankOf(a) - rankOf(b) || compareText(keyText(a), keyText(b));
}

function judged(kind: GroupKind, changes: Difference[]): Partial<NetChange> {
  const losses = changes.filter((change) => isLoss(kind, change)).map(({ path }) => path);
  const restarts = includesKind(WORKLOADS, kind) && changes.some(({ path }) => path.startsWith("/spec/template/"));
  return {
    changes,
    ...(restarts && { restarts }),
    ...(losses.length > 0 && { losses }),
    ...(changes.every((change) => isMark(change) || (isRoot(kind) && isNewLabel(change))) && { marksOnly: true }),
  };
}

export function isMark({ path, from }: Difference): boolean {
  return MARK.test(path) || (OWN_LABEL.test(path) && from === undefined);
}

function isNewLabel({ path, from }: Difference): boolean {
  return path.startsWith("/metadata/labels/") && from === undefined;
}

function isRoot(kind: GroupKind): boolean {
  return ROOTS.some(({ def }) => sameKind(def.kind, kind));
}

/** A loss is a value that goes, fewer replicas, a lower or a new limit, or a cordon. */
function isLoss(kind: GroupKind, change: Difference): boolean {
  const { path, from, to } = change;
  if (isMark(change)) return false;
  if (sameKind(kind, ResourceQuota) && path.startsWith("/spec/hard/"))
    return to !== undefined && (from === undefined || isLower(to, from));
  if (sameKind(kind, Node) && path === "/spec/unschedulable") return to === true;
  return path === "/spec/replicas" ? isLower(to, from) : from !== undefined && to === undefined;
}

function isLower(to: unknown, from: unknown): boolean {
  const [next, last] = [parseQuantity(String(to)), parseQuantity(String(from))];
  return next !== undefined && last !== undefined && compareQuantities(next, last) < 0;
}

/** Each label and annotation gets a path of its own. Only a root's status is lull's to write. */
function comparable(object: Obj): Obj {
  const metadata = { labels: {}, annotations: {}, ...JSON.parse(JSON.stringify(object.metadata)) };
  return { ...object, metadata, status: isRoot(object) ? object.status : undefined };
}

function bodyOf({ metadata, status: _status, ...content }: Obj): object {
  const { name, namespace, labels, annotations, ownerReferences, finalizers } = metadata;
  const { apiVersion, kind, ...rest } = content;
  return { apiVersion, kind, metadata: { name, namespace, labels, annotations, ownerReferences, finalizers }, ...rest };
}
