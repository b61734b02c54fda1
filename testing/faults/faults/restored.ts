import { IDENTITY_ANNOTATION, isRestored } from "../../../shared/api/restore.ts";
import { Namespace } from "../../../shared/kube/kinds.ts";
import { type Obj, placeOf } from "../../../shared/kube/objects.ts";
import { lose, restore } from "../../backup.ts";
import { hasLanded } from "../../proxy.ts";
import { type Fault, isAmong, isBookkeeping } from "../fault.ts";
import type { Run } from "../run.ts";
import type { FullStep } from "../scenario.ts";
import { seeded } from "../seeded.ts";
import { idOf, isRoot, objectsOf } from "../state.ts";

/** After each step but the last, the scenario's objects are lost, and come back from a backup. */
export const restored: Fault = {
  name: "restored",
  replays: (scenario, _recording, seed) =>
    ["roots first", "shuffled"].map((order) => ({
      name: `restored ${order}`,
      start(run) {
        const random = seeded(seed);
        const rankOf = (object: Obj): number =>
          random() - (order === "roots first" && isRoot(object, scenario) ? 1 : 0);
        return async (step) => {
          await run.play(step);
          if (step === scenario.steps.at(-1)) return;
          const objects = run.stage.madeAmong(await objectsOf(run.cluster, scenario));
          // They go in the order of the scenario's kinds, so that no invariant sees an owner outlive its children.
          await lose(run.cluster, scenario.kinds, objects);
          const backup = ordered(objects, rankOf);
          await bringBack(run, step, backup).catch((error) => {
            error.message = `after a restore of ${backup.map(idOf).join(", ")}: ${error.message}`;
            throw error;
          });
        };
      },
    })),
};

/** Sorts by rank, but a Namespace comes before what is in it. */
function ordered(objects: Obj[], rankOf: (object: Obj) => number): Obj[] {
  const ranks = new Map(objects.map((object) => [object, rankOf(object)]));
  const namespaceOf = ({ metadata }: Obj): Obj[] =>
    objects.filter((each) => each.kind === Namespace.kind && each.metadata.name === metadata.namespace);
  const sorted = objects.toSorted((a, b) => Number(ranks.get(a)) - Number(ranks.get(b)));
  return [...new Set(sorted.flatMap((object) => [...namespaceOf(object), object]))];
}

async function bringBack(run: Run, step: FullStep, backup: Obj[]): Promise<void> {
  const { cluster, scenario } = run;
  run.hits++;
  // Only the status tells how the last rollout ended, unless the root is Ready.
  const lost = [...(scenario.generations ?? []), ...(step.unready ? ["RolledOut"] : [])];
  run.traces = [IDENTITY_ANNOTATION, ...lost];
  const from = cluster.proxy.calls.length;
  const checkCalls = (): void => {
    const calls = cluster.proxy.calls
      .slice(from)
      .filter((call) => hasLanded(call) && (call.status === 201 || call.method === "DELETE"))
      .filter((call) => !isBookkeeping(call) && !isAmong(scenario.remade ?? [], call));
    if (calls.length > 0)
      throw new Error(`it created or deleted: ${calls.map(({ method, path }) => `${method} ${path}`).join(", ")}`);
  };

  // An object that is skipped since lull has made it first shows among these calls.
  await restore(cluster, scenario.kinds, backup);
  checkCalls();
  await giveFieldsBack(run, backup);
  run.needsSweeps = scenario.unwatched ?? false;
  await endWaits(run, backup, await run.settle(step));
  run.traces = lost;
  await run.finish(step);
  checkCalls();
}

/** Gives the user's objects their field managers back, as Velero does. Otherwise the next apply could drop no field. */
async function giveFieldsBack({ cluster, stage, scenario }: Run, backup: Obj[]): Promise<void> {
  const applied = new Set(scenario.steps.flatMap(({ apply = [] }) => (apply as Obj[]).map(idOf)));
  for (const object of backup.filter((each) => applied.has(idOf(each)))) {
    const { managedFields } = object.metadata;
    await cluster.patch(stage.kindOf(object), placeOf(object), { metadata: { managedFields } });
  }
}

/** A root that cannot tell when all is back would wait 10 minutes, so this ends the wait as an operator does. */
async function endWaits(run: Run, backup: Obj[], objects: Obj[]): Promise<void> {
  const marked = new Set(backup.filter((object) => !isRestored(object)).map(idOf));
  for (const root of objects.filter((object) => isRestored(object) && marked.has(idOf(object)))) {
    run.excused.push(`${idOf(root)} waited until its annotation was removed`);
    const metadata = { annotations: { [IDENTITY_ANNOTATION]: null } };
    await run.cluster.patch(run.stage.kindOf(root), placeOf(root), { metadata });
  }
}
