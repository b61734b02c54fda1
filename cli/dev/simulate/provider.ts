import { Machine, MachineDeployment, MachineSet, REVISION } from "../../../functions/machine-deployment/api.ts";
import { apisOf } from "../../../shared/api/define.ts";
import { create, patch, remove, setStatus } from "../../../shared/api/writes.ts";
import { type Condition, conditionOf } from "../../../shared/kube/conditions.ts";
import { Node } from "../../../shared/kube/kinds.ts";
import { includesKind, isTerminating, type Kind, type Obj } from "../../../shared/kube/objects.ts";
import { controllerOf } from "../../../shared/kube/owners.ts";
import { sendWrite, writeOwn } from "../../../shared/reconcile/send-write.ts";
import { timestamp } from "../../../shared/util/values.ts";
import type { DevContext } from "../cluster.ts";
import { watch } from "../watch.ts";
import { control } from "./control.ts";
import { startProviderWebhook } from "./provider-webhook.ts";

const FINALIZER = "lull.dev/simulated-provider";
const SIMULATE = "lull.dev/simulate";

/**
 * A machine provider that starts no VM. Each Machine gets a finalizer and a Node, which is Ready unless the Machine is
 * annotated `lull.dev/simulate: never-ready`. With `no-node` it gets none. As with Kubermatic, a Machine boots only while
 * its set has the revision of its MachineDeployment.
 */
export async function simulateProvider(context: DevContext): Promise<void> {
  if (!context.options.install.functions.some((fn) => includesKind(apisOf(fn), Machine))) return;
  const rest = context.plane.admin;
  const { read } = context.applier;
  await startProviderWebhook(context);

  async function ownerOf(child: Obj | undefined, kind: Kind): Promise<Obj | undefined> {
    const name = child && controllerOf(child)?.name;
    return name ? read.get(kind, { namespace: child?.metadata.namespace, name }) : undefined;
  }

  async function canBoot(machine: Machine): Promise<boolean> {
    if (machine.metadata.annotations?.[SIMULATE] === "no-node") return false;
    const set = await ownerOf(machine, MachineSet);
    const deployment = await ownerOf(set, MachineDeployment);
    return !deployment || set?.metadata.annotations?.[REVISION] === deployment.metadata.annotations?.[REVISION];
  }

  async function provision(machine: Machine, name: string): Promise<void> {
    const status = machine.metadata.annotations?.[SIMULATE] === "never-ready" ? "False" : "True";
    if (conditionOf(machine, "Ready")?.status === status) return;
    const conditions: Condition[] = [{ type: "Ready", status, lastTransitionTime: timestamp(new Date()) }];
    const node = await read.get(Node, { name });
    if (!node && !(await canBoot(machine))) return;
    const fresh: Obj = { apiVersion: Node.apiVersion, kind: Node.kind, metadata: { name }, status: { conditions } };
    const write = node ? setStatus(Node, node, { ...node.status, conditions }) : create<Obj>(Node, fresh);
    if (!(await writeOwn(rest, write))) throw new Error(`Node ${name} has changed`);
    await sendWrite(rest, patch<Obj>(Machine, machine, { status: { nodeRef: { kind: Node.kind, name }, conditions } }));
  }

  // A patch that is stale needs no retry: the change that made it so calls this again.
  const lookAgain = await control(context, Machine, async (machine) => {
    const { name, namespace, finalizers = [] } = machine.metadata;
    const nodeName = `${name}.${namespace}`;
    const hold = (kept: string[]): Promise<unknown> =>
      sendWrite(rest, patch(Machine, machine, { metadata: { finalizers: kept } }));
    if (!finalizers.includes(FINALIZER)) return isTerminating(machine) || hold([...finalizers, FINALIZER]);
    if (!isTerminating(machine)) return provision(machine, nodeName);
    const node = await read.get(Node, { name: nodeName });
    if (node) await sendWrite(rest, remove(Node, node, "its Machine is being deleted"));
    return hold(finalizers.filter((each) => each !== FINALIZER));
  });
  const revisions = new Map<string | undefined, string | undefined>();
  for (const kind of [MachineDeployment, MachineSet] as Kind[]) {
    await watch({ rest, kind, signal: context.signal }, (_change, { metadata: { uid, annotations } }) => {
      if (revisions.get(uid) !== annotations?.[REVISION]) lookAgain();
      revisions.set(uid, annotations?.[REVISION]);
    });
  }
}
