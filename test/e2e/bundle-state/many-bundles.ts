import { ConfigMap } from "lull/kinds";
import { expect, it } from "vitest";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { aBundle, aConfigMap } from "../../../functions/bundle-state/testing/builders.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { bundlesIn, FUNCTION } from "../../support/bundles.ts";
import type { TestCluster } from "../../support/cluster.ts";

export function itRunsOneBundleAmong(cluster: TestCluster, count: number) {
  const { shows, answered, mute } = bundlesIn(cluster);

  it(`runs only the bundle concerned among ${count}`, { timeout: 300_000 }, async () => {
    const namespace = await cluster.namespace();
    const { lost } = mute();
    await mapLimit(
      Array.from({ length: count }, (_, i) => `app-${String(i).padStart(3, "0")}`),
      8,
      (app) =>
        cluster.apply(
          [aConfigMap(`${app}-page`, { labels: { app } }), aBundle(app, { matchLabels: { app } })],
          namespace,
        ),
    );
    await cluster.sweep(FUNCTION);
    const echoes = () =>
      lost.filter(({ attributes: { kind, type } }) => kind === Bundle.kind && type?.endsWith("update")).length;
    await cluster.until("a status on every bundle", () => echoes() >= count, 240_000);
    await cluster.settled();
    cluster.restoreTransit();
    const bundlesRun = () => [
      ...new Set(cluster.proxy.calls.flatMap(({ resource, name }) => (resource === Bundle.plural && name) || [])),
    ];

    cluster.proxy.calls = [];
    await cluster.apply([aConfigMap("stranger", { labels: {} })], namespace);
    await answered({ namespace, name: "stranger" }, "add");
    expect(bundlesRun()).toEqual([]);

    await cluster.settled();
    cluster.proxy.calls = [];
    expect(
      await (
        await cluster.event(FUNCTION, {
          type: "dev.knative.apiserver.ref.update",
          kind: ConfigMap.kind,
          namespace,
          name: "stranger",
        })
      ).json(),
    ).toMatchObject({ roots: 0 });
    expect(cluster.proxy.calls.map(({ resource }) => resource)).toEqual([
      ...Array(Math.ceil(count / 100)).fill(Bundle.plural),
      "configmaps",
    ]);

    await cluster.delete(ConfigMap, { namespace, name: "app-010-page" });
    await shows({ namespace, name: "app-010" }, { members: [] });
    await cluster.settled();
    expect(bundlesRun()).toEqual(["app-010"]);
  });
}
