import { patch, removeUnchanged, util, type Write } from "lull";
import type { Obj } from "lull/kinds";
import {
  DEFAULTS,
  FOREGROUND,
  MachineDeployment,
  MachineSet,
  REVISION,
  REVISION_HISTORY,
  ROLLBACK_TO,
} from "../api.ts";
import { countOf, type SetState } from "../machines/state.ts";
import type { DeploymentState } from "./state.ts";
import { withoutHash } from "./template.ts";

const MAX_HISTORY_ENTRIES = 100;

/** Gives the whole number in an annotation, if it holds one. */
export function numberAt({ metadata }: Obj, annotation: string): number | undefined {
  const text = metadata.annotations?.[annotation] ?? "";
  return /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}

function revisionOf({ set }: SetState): number {
  return numberAt(set, REVISION) ?? 0;
}

/** Lists the old sets, lowest revision first. */
function oldSetsOf({ states, current }: DeploymentState): SetState[] {
  return states.filter((state) => state !== current).sort((a, b) => revisionOf(a) - revisionOf(b));
}

/** Gives the annotations that make the current set, or the one to be created, the highest revision. */
export function revisionAnnotations(deployment: DeploymentState): Record<string, string> {
  const { current } = deployment;
  const had = current ? revisionOf(current) : 0;
  const next = Math.max(0, ...oldSetsOf(deployment).map(revisionOf)) + 1;
  if (had === 0 || had >= next) return { [REVISION]: `${Math.max(had, next)}` };
  const earlier = current?.set.metadata.annotations?.[REVISION_HISTORY]?.split(",") ?? [];
  return { [REVISION]: `${next}`, [REVISION_HISTORY]: [...earlier, had].slice(-MAX_HISTORY_ENTRIES).join(",") };
}

/** Stamps the root with its revision, and with the finalizer that makes it outlast its Machines. */
export function stampWrites(deployment: DeploymentState): Write[] {
  const { root, current } = deployment;
  const { finalizers = [], annotations } = root.metadata;
  const stored = annotations?.[REVISION];
  const revision = current || !root.spec.paused ? revisionAnnotations(deployment)[REVISION] : stored;
  if (revision === stored && finalizers.includes(FOREGROUND)) return [];
  const metadata = { annotations: { [REVISION]: revision }, finalizers: [...new Set([...finalizers, FOREGROUND])] };
  return [{ ...patch(MachineDeployment, root, { metadata }), sequence: "root" }];
}

/** Rolls back if an annotation asks for it. One patch sets the template and removes the request, so it happens once. */
export function rollbackWrites(deployment: DeploymentState): Write[] {
  const { root, states } = deployment;
  const asked = root.metadata.annotations?.[ROLLBACK_TO];
  if (asked === undefined || root.spec.paused) return [];
  const revision = numberAt(root, ROLLBACK_TO);
  const target = revision === 0 ? oldSetsOf(deployment).at(-1) : states.find((state) => revisionOf(state) === revision);
  const drop = { op: "remove", path: `/metadata/annotations/${ROLLBACK_TO.replace("/", "~1")}` };
  if (!target) {
    const message = `No MachineSet has the revision ${util.quote(asked)}`;
    const event = { type: "Warning", reason: "RollbackRevisionNotFound", message } as const;
    return [{ ...patch(MachineDeployment, root, [drop]), event, waitsForRestore: true }];
  }
  const restore = { op: "replace", path: "/spec/template", value: withoutHash(target.set.spec.template) };
  const message = `Rolled back to revision ${revisionOf(target)}`;
  const event = { type: "Normal", reason: "RollbackDone", message } as const;
  return [{ ...patch(MachineDeployment, root, [restore, drop]), event, waitsForRestore: true }];
}

/** Deletes the empty old sets beyond the history limit. */
export function historyWrites(deployment: DeploymentState): Write[] {
  const old = oldSetsOf(deployment);
  const limit = deployment.root.spec.revisionHistoryLimit ?? DEFAULTS.revisionHistoryLimit;
  const reason = `this old MachineSet has no Machines, and spec.revisionHistoryLimit keeps only ${limit}`;
  return old
    .filter((state) => state.size === 0 && countOf(state) === 0)
    .slice(0, Math.max(0, old.length - limit))
    .map(({ set }) => removeUnchanged(MachineSet, set, reason));
}
