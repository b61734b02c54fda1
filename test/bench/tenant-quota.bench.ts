import { create } from "lull";
import { isTrue, ValidatingWebhookConfiguration } from "lull/kinds";
import { Environment } from "../../functions/tenant-quota/environment/api.ts";
import { WEBHOOKS } from "../../shared/server/admission/names.ts";
import { mapLimit } from "../../shared/util/concurrency.ts";
import { addTenant, anEnvironment, NAME } from "../e2e/tenant-quota/builders.ts";
import { watchBudget } from "../e2e/tenant-quota/invariant.ts";
import type { TestCluster } from "../support/cluster.ts";
import { createAll, times } from "./fixtures.ts";
import { apiCallsOf, median, memoryOf, percentile, pidOf, timed, withCluster } from "./measure.ts";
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

/** The time of a new Environment's dry run. */
function dryRun(cluster: TestCluster, size: number, expected: string) {
  return timed(async () => {
    const environment = anEnvironment("acme", "one-more", size, {}, { labels: TIMED });
    const { outcome } = await cluster.dryRun(create(Environment, environment));
    if (outcome !== expected) throw new Error(`the dry run was ${outcome}`);
  });
}

async function p95OfRise(cluster: TestCluster) {
  await cluster.settled(PATIENCE_MS);
  const samples = await mapLimit(times(120), 1, () => dryRun(cluster, 1, "done"));
  return percentile(samples.slice(20), 0.95);
}

/** Only the requests that are timed are validated, so that admission has no part in the time until all are Ready. */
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
  // The 5 have a cluster of their own, since the API server reads every Environment to list those of one tenant.
  const besideFew = await withAdmission(async (cluster) => {
    await untilReady(cluster, report, 5);
    return p95OfRise(cluster);
  });
  const few = await withAdmission((cluster) => untilReady(cluster, report, 50));
  await withAdmission(async (cluster) => {
    const many = await untilReady(cluster, report, 500);
    report.figure("API calls for 500, against 50", many / few, "×", { atMost: 15 });
    const besideMany = await p95OfRise(cluster);
    report.figure("p95 of a rise in quota through admission, beside 5 Environments", besideFew, "ms");
    report.figure("  beside 500", besideMany, "ms");
    report.figure("  500 against 5", besideMany / besideFew, "×", { atMost: 2 });
    const refusals = await mapLimit(times(5), 1, () => dryRun(cluster, BUDGET, "refused"));
    report.figure("median of a refusal beside 500, which lists them", median(refusals), "ms");
  });
};
