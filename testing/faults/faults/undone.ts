import jsonPatch from "fast-json-patch";
import { type Obj, placeOf } from "../../../shared/kube/objects.ts";
import { type ApiCall, hasLanded, type Interceptor } from "../../proxy.ts";
import { type Fault, isAmong, isToChild, isToLabelledRoot, kindOfCall, RIVAL } from "../fault.ts";
import type { Run } from "../run.ts";
import type { FullScenario, FullStep } from "../scenario.ts";
import { seeded } from "../seeded.ts";
import { idOf } from "../state.ts";
import { contentOf, Fight } from "./fights.ts";

/** In each step, a second controller undoes one write to a child, each time it lands and before its answer arrives. */
export const undone: Fault = {
  name: "undone",
  replays(scenario, recording, seed) {
    const callsOf = (step: FullStep): ApiCall[] => (recording.get(step)?.calls ?? []).filter(hasLanded);
    if (!scenario.steps.flatMap(callsOf).some((call) => isToChild(call, scenario)))
      return [{ name: "undone status", start: (run) => (step) => undoStatusOnce(run, step) }];
    const random = seeded(seed);
    const chosen = scenario.steps.map((step) => {
      const kinds = step.undoingRestores ? [] : kindsToUndo(callsOf(step), scenario);
      return kinds[Math.floor(random() * kinds.length)];
    });
    const start = (run: Run) => (step: FullStep) => {
      const fight = new Fight(run);
      run.interceptor = undoing(fight, chosen[scenario.steps.indexOf(step)]);
      return fight.play(step);
    };
    return chosen.some(Boolean) ? [{ name: `undone (${chosen.map((each) => each ?? "-").join(", ")})`, start }] : [];
  },
};

/** The kinds of a step's updates of children. If it has none, those of its creates of children that may be replaced. */
function kindsToUndo(calls: ApiCall[], scenario: FullScenario): string[] {
  const updates = calls.filter((call) => isToChild(call, scenario) && call.method === "PATCH" && call.status === 200);
  const creates = calls.filter((call) => call.status === 201 && isAmong(scenario.children ?? [], call));
  return [...new Set((updates.length > 0 ? updates : creates).map(kindOfCall))].sort();
}

/** Undoes the first write of this kind that changes something, and each later one that changes the same fields. */
function undoing(fight: Fight, kind: string | undefined): Interceptor {
  const { run } = fight;
  let target: { id: string; fields: string[] } | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  const sendAndUndo: Interceptor = async (call, forward) => {
    const before = await run.late.targetOf(call);
    const answer = await forward();
    if (!answer || !hasLanded(call) || !fight.isOn) return answer;
    const isCreate = call.status === 201;
    const after = isCreate ? JSON.parse(answer.body.toString()) : await run.late.targetOf(call);
    if (!after || !(isCreate || before)) return answer;
    const steps = before && !isCreate ? jsonPatch.compare(contentOf(after), contentOf(before)) : [];
    const [id, fields] = [idOf(after), isCreate ? ["/"] : steps.map(({ path }) => path)];
    if (fields.length > 0) target ??= { id, fields };
    if (id !== target?.id || !fields.some((field) => target?.fields.includes(field))) return answer;
    fight.count(id);
    run.excuses.push((violation) => violation === run.scenario.brokenByUndoing?.(id));
    await (isCreate ? run.cluster.delete(run.stage.kindOf(after), placeOf(after)) : patchAsRival(run, call, steps));
    return answer;
  };
  // One at a time, or an undo could take another pass's write with it.
  return (call, forward) => {
    if (!fight.isOn || kindOfCall(call) !== kind || isToLabelledRoot(call, run.scenario)) return forward();
    const answer = queue.then(() => sendAndUndo(call, forward));
    queue = answer.catch(() => {});
    return answer;
  };
}

/** For a function that has no children. */
function undoStatusOnce(run: Run, step: FullStep): Promise<void> {
  let isDone = false;
  run.interceptor = async (call, forward) => {
    const before: Obj | undefined = call.subresource === "status" ? await run.late.targetOf(call) : undefined;
    const answer = await forward();
    if (isDone || !before || !hasLanded(call)) return answer;
    isDone = true;
    run.hits++;
    await patchAsRival(run, call, [{ op: "add", path: "/status", value: before.status }]);
    return answer;
  };
  return run.play(step);
}

function patchAsRival({ cluster }: Run, { path }: ApiCall, body: object[]): Promise<unknown> {
  const contentType = "application/json-patch+json";
  return cluster.dev.plane.admin.call({ method: "PATCH", path, query: { fieldManager: RIVAL }, contentType, body });
}
