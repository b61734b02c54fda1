import { Environment } from "../../functions/tenant-quota/environment/api.ts";
import { create, isTrue, mapLimit, ValidatingWebhookConfiguration } from "../../shared/index.ts";
import { WEBHOOKS } from "../../shared/server/admission/names.ts";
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

/** The p95 of a new Environment's dry run in a tenant of 5 and in the tenant of 500. They take turns, to share any noise. */
async function admission(cluster: TestCluster, report: Report) {
  await addTenant(cluster, "small", BUDGET);
  await createAll(
    cluster,
    times(5).map((i) => anEnvironment("small", `small-${i}`, 1)),
  );
  await mapLimit(times(5), 1, (i) => cluster.waitFor(Environment, { name: `small-${i}` }));
  await cluster.settled(PATIENCE_MS);

  const dryRun = (tenant: string, size: number, expected = "done") =>
    timed(async () => {
      const environment = anEnvironment(tenant, "one-more", size, {}, { labels: TIMED });
      const { outcome } = await cluster.dryRun(create(Environment, environment));
      if (outcome !== expected) throw new Error(`the dry run was ${outcome}`);
    });
  const rounds = await mapLimit(times(120), 1, async () => [await dryRun("small", 1), await dryRun("acme", 1)]);
  const p95Of = (side: number) => percentile(rounds.map((round) => round[side]).slice(20), 0.95);
  const [few, many] = [p95Of(0), p95Of(1)];
  report.figure("p95 of a rise in quota through admission, beside 5 Environments", few, "ms");
  report.figure("  beside 500", many, "ms");
  report.figure("  500 against 5", many / few, "×", { atMost: 2 });
  const refusals = await mapLimit(times(5), 1, () => dryRun("acme", BUDGET, "refused"));
  report.figure("median of a refusal beside 500, which lists them", median(refusals), "ms");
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
  const few = await withAdmission((cluster) => untilReady(cluster, report, 50));
  await withAdmission(async (cluster) => {
    const many = await untilReady(cluster, report, 500);
    report.figure("API calls for 500, against 50", many / few, "×", { atMost: 15 });
    await admission(cluster, report);
  });
};
