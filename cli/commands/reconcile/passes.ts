import type { Cause } from "../../../shared/api/context.ts";
import { type Key, keyText } from "../../../shared/kube/objects.ts";
import { type ShownReport, showReport } from "../../../shared/reconcile/describe.ts";
import { runPass } from "../../../shared/reconcile/dispatcher.ts";
import type { PassReport } from "../../../shared/reconcile/loop.ts";
import { createRuntime } from "../../../shared/server/runtime.ts";
import { sumOf } from "../../../shared/util/values.ts";
import { type Connection, environmentOf } from "../cluster/connect.ts";
import type { Target } from "../cluster/target.ts";
import type { Invoker } from "../proxy/invoker.ts";

export function passInFunction(invoker: Invoker, key: Key): Promise<ShownReport> {
  return invoker.post({ path: `/reconcile/${keyText(key).split("/").map(encodeURIComponent).join("/")}` });
}

/** Runs passes with the user's credentials. The broker is out of reach, so leftover work goes on in this process. */
export async function passHere({ read, choice }: Connection, { fn, key }: Target): Promise<ShownReport> {
  const runtime = createRuntime(fn, await environmentOf(fn, read), choice);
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
