import { Node } from "../../../shared/kube/kinds.ts";
import { isTerminating, type Obj, placeOf } from "../../../shared/kube/objects.ts";
import { collectionPath } from "../../../shared/kube/paths.ts";
import { isAmong, isToLabelledRoot } from "../fault.ts";
import type { Run } from "../run.ts";
import { isRoot } from "../state.ts";
import { atEachWrite } from "./aim.ts";
import { stallIn } from "./stalls.ts";

export const killed = atEachWrite("killed", (run) => (step, aim) => {
  aim(async (call, forward) => {
    await forward();
    await run.cluster.kill(call.from, call.replica);
    return undefined;
  });
  return run.play(step);
});

export const answerLost = atEachWrite("answer lost", (run) => (step, aim) => {
  aim((_, forward) => forward().then(() => undefined));
  return run.play(step);
});

export const rootRecreated = atEachWrite(
  "root re-created",
  (run) => async (step, aim) => {
    const frozen = await stallIn(run, step, aim, false);
    if (frozen) {
      const roots = (step.apply as Obj[]).filter((object) => isRoot(object, run.scenario));
      for (const root of roots.toReversed()) await erase(run, root);
      await run.act(step);
      await run.thaw(frozen);
    }
    await run.finish(step);
  },
  (_, { step }) => step.repeatable,
);

export const childRecreated = atEachWrite(
  "child re-created",
  (run) => (step, aim) => {
    aim(async (call, forward) => {
      const child = await run.late.targetOf(call);
      if (child && !isTerminating(child)) await swapForCopy(run, child);
      return run.late.send(call, child, forward);
    });
    return run.play(step);
  },
  (call, { scenario }) =>
    call.name !== undefined && isAmong(scenario.children ?? [], call) && !isToLabelledRoot(call, scenario),
);

/** Deletes an object, and waits until its finalizers have let go. */
async function erase({ cluster, stage }: Run, object: Obj, options?: object): Promise<void> {
  const [kind, at] = [stage.kindOf(object), placeOf(object)];
  const uid = (await cluster.find(kind, at))?.metadata.uid;
  await cluster.delete(kind, at, options);
  await cluster.until(`${at.name} to go`, async () => !uid || (await cluster.find(kind, at))?.metadata.uid !== uid);
}

async function swapForCopy(run: Run, child: Obj): Promise<void> {
  const { name, namespace, labels, annotations, ownerReferences } = child.metadata;
  const metadata = { name, namespace, labels, annotations, ownerReferences };
  const body = { ...child, metadata, status: child.kind === Node.kind ? child.status : undefined };
  await erase(run, child, { propagationPolicy: "Orphan" });
  await run.cluster.dev.plane.admin
    .call({ method: "POST", path: collectionPath(run.stage.kindOf(child), namespace), body })
    .catch((error) => {
      // Another pass has made it again first.
      if (error.code !== 409) throw error;
    });
}
