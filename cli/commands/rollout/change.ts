import { MachineDeployment } from "../../../functions/machine-deployment/api.ts";
import { EDeployment } from "../../../functions/sites/deployment/api.ts";
import { isPaused, PAUSED_KEY } from "../../../shared/kube/conditions.ts";
import { includesKind, type Obj } from "../../../shared/kube/objects.ts";
import { isRecord, timestamp } from "../../../shared/util/values.ts";
import { CHANGE_CAUSE, findRevision, revisionsOf } from "./history.ts";
import type { Subject } from "./subject.ts";

const RESTARTED_AT = "kubectl.kubernetes.io/restartedAt";

/** Says whether a root's spec or lull's mark holds its rollout. */
export function isHeld(root: Obj): boolean {
  return isPaused(root) || (hasPausedField(root) && isRecord(root.spec) && root.spec.paused === true);
}

/** Any other kind is paused by lull's mark. A project's own `spec.paused` may mean anything. */
function hasPausedField(root: Obj): boolean {
  return includesKind([MachineDeployment, EDeployment], root);
}

export async function pause(subject: Subject): Promise<string> {
  const root = await subject.get();
  if (isHeld(root)) throw new Error(`${subject.name} is already paused`);
  const mark = { metadata: { annotations: { [PAUSED_KEY]: "true" } } };
  await subject.patch(hasPausedField(root) ? { spec: { paused: true } } : mark);
  return "paused";
}

export async function resume(subject: Subject): Promise<string> {
  const root = await subject.get();
  if (!isHeld(root)) throw new Error(`${subject.name} is not paused`);
  const metadata = { annotations: { [PAUSED_KEY]: null }, labels: { [PAUSED_KEY]: null } };
  await subject.patch({ metadata, spec: hasPausedField(root) ? { paused: null } : undefined });
  return "resumed";
}

export async function restart(subject: Subject): Promise<string> {
  const root = await unpaused(subject);
  const now = timestamp(new Date());
  if (root.spec.template.metadata?.annotations?.[RESTARTED_AT] === now)
    throw new Error(`${subject.name} was restarted within this second`);
  await subject.patch({ spec: { template: { metadata: { annotations: { [RESTARTED_AT]: now } } } } });
  return "restarted";
}

/** Sets the template itself, and not `lull.dev/rollback-to`, so that a `status` that follows sees the new generation. */
export async function undo(subject: Subject, { toRevision }: { toRevision?: number }): Promise<string> {
  const root = await unpaused(subject);
  const revisions = await revisionsOf(subject, root);
  const target = toRevision
    ? findRevision(subject, revisions, toRevision)
    : revisions.findLast(({ current }) => !current);
  if (!target) throw new Error(`${subject.name} has no earlier revision`);
  if (target.current) return `is not rolled back, since it has the template of revision ${target.revision}`;

  const path = `/metadata/annotations/${CHANGE_CAUSE.replace("/", "~1")}`;
  const dropCause = root.metadata.annotations?.[CHANGE_CAUSE] === undefined ? [] : [{ op: "remove", path }];
  await subject.patch([
    { op: "test", path: "/metadata/generation", value: root.metadata.generation },
    { op: "replace", path: "/spec/template", value: target.template },
    ...(target.changeCause === undefined ? dropCause : [{ op: "add", path, value: target.changeCause }]),
  ]);
  return `rolled back to revision ${target.revision}`;
}

async function unpaused(subject: Subject): Promise<MachineDeployment> {
  const root = await subject.get<MachineDeployment>();
  if (isHeld(root)) throw new Error(`${subject.name} is paused: run lull rollout resume first`);
  return root;
}
