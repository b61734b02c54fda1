import { Machine } from "../../../functions/machine-deployment/api.ts";
import { apisOf } from "../../../shared/api/define.ts";
import { create, patch, remove, setStatus } from "../../../shared/api/writes.ts";
import { type Condition, conditionOf } from "../../../shared/kube/conditions.ts";
import { Node } from "../../../shared/kube/kinds.ts";
import { includesKind, isTerminating, type Obj } from "../../../shared/kube/objects.ts";
import { sendWrite, writeOwn } from "../../../shared/reconcile/send-write.ts";
import { timestamp } from "../../../shared/util/values.ts";
import type { DevContext } from "../cluster.ts";
import { control } from "./control.ts";

const FINALIZER = "lull.dev/simulated-provider";
const SIMULATE = "lull.dev/simulate";

/**
 * A machine provider that starts no VM. Each Machine gets a finalizer and a Node, which is Ready unless the Machine is
 * annotated `lull.dev/simulate: never-ready`. As a real provider does, it copies the Node's condition to the Machine.
 */
export async function simulateProvider(context: DevContext): Promise<void> {
  if (!context.options.install.functions.some((fn) => includesKind(apisOf(fn), Machine))) return;
  const rest = context.plane.admin;
  const { read } = context.applier;

  async function provision(machine: Machine, name: string): Promise<void> {
    const status = machine.metadata.annotations?.[SIMULATE] === "never-ready" ? "False" : "True";
    if (conditionOf(machine, "Ready")?.status === status) return;
    const conditions: Condition[] = [{ type: "Ready", status, lastTransitionTime: timestamp(new Date()) }];
    const node = await read.get(Node, { name });
    const fresh: Obj = { apiVersion: Node.apiVersion, kind: Node.kind, metadata: { name }, status: { conditions } };
    const write = node ? setStatus(Node, node, { ...node.status, conditions }) : create<Obj>(Node, fresh);
    if (!(await writeOwn(rest, write))) throw new Error(`Node ${name} has changed`);
    await sendWrite(rest, patch<Obj>(Machine, machine, { status: { nodeRef: { kind: Node.kind, name }, conditions } }));
  }

  // A patch that is stale needs no retry: the change that made it so calls this again.
  await control(context, Machine, async (machine) => {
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
}
