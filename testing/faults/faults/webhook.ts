import { identityOf } from "../../../shared/api/install.ts";
import { keyOf, type Manifest } from "../../../shared/kube/objects.ts";
import { sameJson } from "../../../shared/util/values.ts";
import { startWebhook, type WebhookRequest } from "../../webhook.ts";
import { childKindsOf, type Fault, isToChild, type Replay } from "../fault.ts";
import { idOf, isLabelledRoot, STAMP } from "../state.ts";
import { contentOf, Fight, reportsFight } from "./fights.ts";

/** It annotates each child with the time of its last write, whoever the writer is. */
const adding: Replay = {
  name: "webhook adding",
  start(run) {
    const { cluster, scenario } = run;
    const stamp = ({ kind, metadata }: Manifest): void => {
      if (isLabelledRoot({ ...metadata, kind }, scenario)) return;
      run.hits++;
      metadata.annotations = { ...metadata.annotations, [STAMP]: new Date().toISOString() };
    };
    // The stamp is stored with lull's write to a Node, and so looks like lull's.
    run.excuses.push((violation) => violation.includes(STAMP));
    return async (step) => {
      if (step === scenario.steps[0]) run.cleanUps.push(await startWebhook(cluster, childKindsOf(scenario), stamp));
      await run.play(step);
      const report = cluster.proxy.calls.find(reportsFight);
      if (report) throw new Error(`it took an addition for a fight: ${report.body}`);
    };
  },
};

/** It turns each of the function's updates of a child into one that changes nothing. */
const reverting: Replay = {
  name: "webhook reverting",
  start(run) {
    const { cluster, scenario } = run;
    let fight: Fight | undefined;
    const revert = (object: Manifest, { oldObject, options, dryRun }: WebhookRequest): void => {
      if (isLabelledRoot(keyOf(object), scenario)) return;
      if (!fight?.isOn || !oldObject || dryRun || options?.fieldManager !== identityOf(scenario.fn.name)) return;
      if (sameJson(contentOf(object), contentOf(oldObject))) return;
      fight.count(idOf(object));
      for (const key of Object.keys(object)) delete object[key];
      Object.assign(object, oldObject);
    };
    return async (step) => {
      if (!fight) run.cleanUps.push(await startWebhook(cluster, childKindsOf(scenario), revert));
      fight = new Fight(run);
      await fight.play(step);
    };
  },
};

export const webhook: Fault = {
  name: "webhook",
  replays(scenario, recording) {
    const calls = [...recording.values()].flatMap(({ calls }) => calls);
    const updates = calls.some((call) => call.method === "PATCH" && call.status === 200 && isToChild(call, scenario));
    return updates ? [adding, reverting] : [adding];
  },
};
