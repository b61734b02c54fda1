import { ConfigMap, type NamespacedName } from "lull/kinds";
import { expect, it } from "vitest";
import { envelope } from "../../../cli/dev/knative/broker.ts";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { aBundle, aConfigMap } from "../../../functions/bundle-state/testing/builders.ts";
import { inSystem } from "../../../shared/api/install.ts";
import { alarmNameOf } from "../../../shared/knative/alarms.ts";
import { PingSource } from "../../../shared/knative/kinds.ts";
import { failure } from "../../../testing/proxy.ts";
import { bundlesIn, FUNCTION } from "../../support/bundles.ts";
import { useCluster } from "../../support/use-cluster.ts";

const cluster = useCluster({
  functions: FUNCTION,
  catchUp: "1s",
  install: { broker: "kafka", settings: { LULL_FILTER_DELAY: "6s" } },
});
const { shows, answered } = bundlesIn(cluster);

/** Sends events about a root, as the source would. */
function sendAbout(at: NamespacedName, count: number) {
  const attributes = { type: "dev.knative.apiserver.ref.update", source: "test", kind: Bundle.kind, ...at };
  for (let i = 0; i < count; i++)
    cluster.dev.broker.accept(envelope({ ...attributes, apiversion: Bundle.apiVersion }, "{}"));
}

it("sees a member that changed before a new root's filter worked, with no sweep but the catch-up", async () => {
  const { broker } = cluster.dev;
  const at = { namespace: await cluster.namespace(), name: "shop" };
  const alarms = async () => (await cluster.list(PingSource)).map(({ metadata }) => metadata.name);
  await expect.poll(alarms).toEqual([`${FUNCTION}-sweep`]);
  await cluster.settled();
  await cluster.apply([aBundle()], at.namespace);
  await answered(at, "add");
  await answered(at, "update");

  await cluster.apply([aConfigMap("page")], at.namespace);

  await shows(at, { members: ["ConfigMap/page"] });
  expect(cluster.attempts.filter(({ event }) => event.attributes.kind === ConfigMap.kind)).toEqual([]);
  await expect.poll(alarms).toEqual([`${FUNCTION}-sweep`]);
  expect(broker.filterLagMs).toBe(60_000);
});

it("serves other roots while one fails for hundreds of events, and mends that one later", async () => {
  const [failing, other] = ["failing", "other"].map((name) => ({ namespace: "default", name }));
  const mend = cluster.proxy.intercept(async (call, forward) =>
    call.name === failing.name ? failure(500, "etcd is unwell") : forward(),
  );
  const named = (at: NamespacedName) => ({ ...aBundle(), metadata: at });
  await cluster.apply([aConfigMap("page"), named(failing)], "default");
  sendAbout(failing, 300);

  await cluster.apply([named(other)]);

  // The first 50 alone would keep the Trigger from every other event for 510 s.
  await answered(other, "add");
  const retried = () =>
    new Set(cluster.attempts.flatMap(({ status, event }) => (status === 204 ? [] : event.attributes.id)));
  expect(retried().size).toBeLessThanOrEqual(4);
  await cluster.get(PingSource, inSystem(alarmNameOf(FUNCTION, { ...Bundle, ...failing })));
  mend();
  await shows(failing, { members: ["ConfigMap/page"] });
});
