import type { Cause } from "../../../shared/api/context.ts";
import type { FunctionDef } from "../../../shared/api/define.ts";
import { inSystem } from "../../../shared/api/install.ts";
import { KnativeService } from "../../../shared/knative/kinds.ts";
import { type Key, keyText } from "../../../shared/kube/objects.ts";
import { type ShownReport, showReport } from "../../../shared/reconcile/describe.ts";
import { runPass, type Scheduler } from "../../../shared/reconcile/dispatcher.ts";
import type { PassReport } from "../../../shared/reconcile/loop.ts";
import { createRuntime, type Runtime } from "../../../shared/server/runtime.ts";
import { sumOf } from "../../../shared/util/values.ts";
import { type Connection, environmentOf } from "../cluster/connect.ts";
import type { Invoker } from "../proxy/invoker.ts";

export function passInFunction(invoker: Invoker, key: Key): Promise<ShownReport> {
  return invoker.post({ path: `/reconcile/${keyText(key).split("/").map(encodeURIComponent).join("/")}` });
}

/** Without the function's Service there is nothing to wake, so no alarm is set and no filter widened. */
const NO_KNATIVE: Scheduler = { requeue: async () => {}, setAlarm: async () => false, widenFilter: async () => 0 };

/** Makes a function's runtime with the user's credentials. */
export async function runtimeHere({ read, choice }: Connection, fn: FunctionDef): Promise<Runtime> {
  const runtime = createRuntime(fn, await environmentOf(fn, read), choice);
  return (await read.get(KnativeService, inSystem(fn.name))) ? runtime : { ...runtime, scheduler: NO_KNATIVE };
}

/** Runs a root's passes here. The broker is out of reach, so leftover work goes on in this process. */
export async function passHere(runtime: Runtime, key: Key): Promise<ShownReport> {
  const reports: PassReport[] = [];
  for (let root = key, cause: Cause = "all"; ; ) {
    const report = await runPass(runtime, runtime.scheduler, { key: root, causes: [cause] });
    reports.push(report);
    if (report.outcome === "continued") cause = "resume";
    else if (report.delegate && root === key) root = report.delegate;
    else
      return showReport(root, {
        ...report,
        results: reports.flatMap(({ results }) => results),
        changes: sumOf(reports, ({ changes }) => changes),
      });
  }
}
