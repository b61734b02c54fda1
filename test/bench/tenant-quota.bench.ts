import { Environment } from "../../functions/tenant-quota/environment/api.ts";
import { create, isTrue, mapLimit, ValidatingWebhookConfiguration } from "../../shared/index.ts";
import { WEBHOOKS } from "../../shared/server/admission/names.ts";
import { addTenant, anEnvironment, NAME } from "../e2e/tenant-quota/builders.ts";
import { watchBudget } from "../e2e/tenant-quota/invariant.ts";
import type { TestCluster } from "../support/cluster.ts";
import { createAll, times } from "./fixtures.ts";
import { apiCallsOf, memoryOf, percentile, pidOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

const BUDGET = 600;
const TIMED = { timed: "true" };
const PATIENCE_MS = 600_000;

/** Resolves with the function's API calls until all were Ready. */
async function untilReady(cluster: TestCluster, report: Report, count: number) {
  await addTenant(cluster, "acme", BUDGET);
  await cluster.settled();
  const watcher = await watchBudget(cluster, "acme", BUDGET);
  const environments = await cluster.watch(Environment, () => {});
  const allReady = () => [...environments.values()].filter((each) => isTrue(each, "Ready")).length === count;
  const before = await apiCallsOf(cluster, NAME);

  const ms = await timed(async () => {
    await createAll(
      cluster,
      times(count).map((i) => anEnvironment("acme", `acme-${i}`, 1)),
    );
    await cluster.until(`${count} Environments`, allReady, PATIENCE_MS);
  });
  const calls = (await apiCallsOf(cluster, NAME)) - before;
  report.figure(`time until ${count} Environments of one tenant are Ready`, ms / 1000, "s");
  report.figure("  API calls", calls, "calls");
  report.figure("  peak memory", memoryOf(pidOf(cluster, NAME)).peak, "MiB", { atMost: 256 });
  report.figure("  moments above the budget", watcher.breaches.length, "", { atMost: 0 });
  return calls;
}

/** Each request is a new Environment's, whose check must see what all the others ask for. */
async function admission(cluster: TestCluster, report: Report) {
  const { read } = cluster.dev.applier;
  const p95 = async (work: () => Promise<unknown>) => percentile(await mapLimit(times(40), 1, () => timed(work)), 0.95);
  const dryRun = (size: number) => async () => {
    const result = await cluster.dryRun(
      create(Environment, anEnvironment("acme", "one-more", size, {}, { labels: TIMED })),
    );
    if (result.outcome !== "done") throw new Error(`the dry run was ${result.outcome}`);
  };
  await cluster.settled(PATIENCE_MS);
  report.figure("p95 of a dry run through admission, beside 500", await p95(dryRun(1)), "ms", { atMost: 100 });
  report.figure("  of one that asks for no quota", await p95(dryRun(0)), "ms");
  report.figure("  of a plain list of the 500", await p95(() => read.list(Environment)), "ms");
}

/** Admission would list the tenant for each of the many, so it validates only the requests that are timed. */
function withAdmission<T>(work: (cluster: TestCluster) => Promise<T>) {
  return withCluster({ functions: NAME, admission: true }, async (cluster) => {
    const at = { name: WEBHOOKS };
    const { webhooks = [] } = await cluster.get(ValidatingWebhookConfiguration, at);
    const index = webhooks.findIndex(({ rules }) => rules?.[0]?.resources?.includes(Environment.plural));
    const narrow = { op: "add", path: `/webhooks/${index}/objectSelector`, value: { matchLabels: TIMED } };
    await cluster.patch(ValidatingWebhookConfiguration, at, [narrow]);
    return work(cluster);
  });
}

export default async (report: Report) => {
  const few = await withAdmission((cluster) => untilReady(cluster, report, 50));
  await withAdmission(async (cluster) => {
    const many = await untilReady(cluster, report, 500);
    report.figure("API calls for 500, against 50", many / few, "×", { atMost: 15 });
    await admission(cluster, report);
  });
};
