import { writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ConfigMap, conditionOf, Event, Lease, Pod } from "lull/kinds";
import { Settings } from "lull/schema";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { LOOPBACK, listenOnLoopback } from "../../../cli/dev/loopback.ts";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { aBundle, aConfigMap, aPod } from "../../../functions/bundle-state/testing/builders.ts";
import {
  identityOf,
  inSystem,
  interestTriggerOf,
  PING_EVENT,
  RECONCILE_EVENT,
  VERSION,
} from "../../../shared/api/install.ts";
import { catchUpNameOf } from "../../../shared/knative/catch-up.ts";
import { Broker, PingSource, Trigger } from "../../../shared/knative/kinds.ts";
import { LEASE_ANNOTATIONS } from "../../../shared/knative/lease.ts";
import { sendWorkItems } from "../../../shared/knative/send.ts";
import { PAUSED_KEY } from "../../../shared/kube/conditions.ts";
import { createClient } from "../../../shared/server/runtime.ts";
import { failure } from "../../../testing/proxy.ts";
import { bundlesIn, FUNCTION, summaryOf } from "../../support/bundles.ts";
import { loopbackCertificate } from "../../support/certificate.ts";
import { scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";

const cluster = useCluster({ functions: FUNCTION });
const { shows, answered, shopWith, mute } = bundlesIn(cluster);

const interest = inSystem(interestTriggerOf(FUNCTION));
const lease = inSystem(identityOf(FUNCTION));
const activator = () => cluster.dev.serving.get(FUNCTION);
const filter = async () => (await cluster.get(Trigger, interest)).spec.filters?.[0]?.cesql;
const failJobsIn = (namespace: string) =>
  cluster.proxy.intercept(async (call, forward) =>
    call.namespace === namespace && call.resource === "jobs" ? failure(500, "etcd is unwell") : forward(),
  );

describe("the interest filter", () => {
  it("is widened by a pass, and narrowed only by a sweep that saw every root", async () => {
    expect(await filter()).toBeUndefined();
    const [first, second] = [await shopWith([], "first"), await shopWith([], "second")];
    await cluster.delete(Bundle, first);
    await answered(first, "delete");
    expect(await filter()).toContain("namespace IN ('first', 'second')");

    const mend = cluster.proxy.intercept(async (call, forward) =>
      call.resource === Bundle.plural ? failure(500, "etcd is unwell") : forward(),
    );
    await expect(cluster.sweep(FUNCTION)).rejects.toThrow("503");
    expect(await filter()).toContain("'first'");
    mend();

    await cluster.sweep(FUNCTION);
    expect(await filter()).toContain("namespace IN ('second')");
    await cluster.delete(Bundle, second);
    await cluster.sweep(FUNCTION);
    expect(await filter()).toBeUndefined();
  });

  it("misses no member that came while a new filter did not work yet", async () => {
    const at = { namespace: await cluster.namespace(), name: "shop" };
    mute(({ attributes }) => !(attributes.kind === Bundle.kind && attributes.type?.endsWith("add")));
    // As if the member came just after this list, and its event before the filter worked.
    const hidden = { status: 200, headers: {}, body: JSON.stringify({ metadata: {}, items: [] }) };
    let widened = 0;
    cluster.proxy.intercept(async (call, forward) => {
      if (call.resource === "configmaps" && Date.now() < widened + 500) return hidden;
      const answer = await forward();
      if (call.isWrite && call.resource === Trigger.plural) widened = Date.now();
      return answer;
    });

    await cluster.apply([aConfigMap("early"), aBundle()], at.namespace);

    await shows(at, { members: ["ConfigMap/early"] });
  });

  it("lets the function sleep through churn elsewhere, and wakes it for a member", async () => {
    const busy = await cluster.namespace();
    const shop = await shopWith([aConfigMap("page")]);
    const { options, serving, broker } = cluster.dev;
    const { idleMs } = options;
    options.idleMs = 500;
    const woke = vi.fn();
    onTestFinished(() => {
      options.idleMs = idleMs;
      serving.off("wake", woke);
    });
    await cluster.fetch(FUNCTION, "/health/readiness");
    await cluster.until("the function to fall asleep", () => activator().running.size === 0);
    serving.on("wake", woke);
    const transit = vi.spyOn(broker, "transit");

    for (let i = 0; i < 50; i++) {
      const [pod] = await cluster.apply([aPod(`churn-${i}`)], busy);
      await cluster.delete(Pod, pod.metadata);
    }
    await cluster.until("the churn to reach the broker", () =>
      transit.mock.calls.some(
        ([{ attributes }]) => attributes.name === "churn-49" && attributes.type?.endsWith("delete"),
      ),
    );
    await cluster.settled();
    expect(woke).not.toHaveBeenCalled();

    await cluster.delete(ConfigMap, { ...shop, name: "page" });
    await shows(shop, { members: [] });
    expect(woke.mock.calls[0]).toMatchObject([FUNCTION, { attributes: { kind: "ConfigMap", name: "page" } }]);
  });
});

it("writes nothing but the Paused condition while a root is paused", async () => {
  const shop = await shopWith([aConfigMap("old")]);
  await cluster.patch(Bundle, shop, { metadata: { annotations: { [PAUSED_KEY]: "true" } } });
  const paused = await cluster.waitFor(Bundle, shop, undefined, "Paused");

  await cluster.apply([aConfigMap("new")], shop.namespace);
  await answered({ ...shop, name: "new" }, "add");
  await cluster.sweep(FUNCTION);
  expect(await cluster.reconcile(FUNCTION, shop.key)).toMatchObject({ outcome: "paused", changes: 0 });
  expect(await cluster.get(Bundle, shop)).toEqual(paused);

  await cluster.patch(Bundle, shop, { metadata: { annotations: null } });
  const resumed = await shows(shop, { members: ["ConfigMap/new", "ConfigMap/old"] });
  expect(conditionOf(resumed, "Paused")).toBeUndefined();
});

describe("the sweep", () => {
  it("alone converges while the source is mute, and renews the Lease", async () => {
    const at = { namespace: await cluster.namespace(), name: "shop" };
    const before = await cluster.get(Lease, lease);
    const { lostFor } = mute();
    await cluster.apply([aConfigMap("page"), aBundle()], at.namespace);
    await lostFor(at.name);
    expect((await cluster.get(Bundle, at)).status).toEqual({ observedGeneration: -1 });

    await cluster.sweep(FUNCTION);

    await shows(at, { ready: true });
    const { metadata, spec } = await cluster.get(Lease, lease);
    expect(spec?.renewTime).not.toBe(before.spec?.renewTime);
    expect(metadata.annotations).toEqual({
      [LEASE_ANNOTATIONS.version]: VERSION,
      [LEASE_ANNOTATIONS.roots]: String((await cluster.list(Bundle)).length),
      [LEASE_ANNOTATIONS.failing]: "[]",
    });
  });

  it("hands a failing root to the broker, which retries it until it says Reconciled=False", async () => {
    const [broken, sound] = [await shopWith([]), await shopWith([])];
    const { lostFor } = mute();
    await cluster.apply([aConfigMap("page")], sound.namespace);
    await lostFor("page");
    const mend = failJobsIn(broken.namespace);

    expect(await cluster.sweep(FUNCTION)).toMatchObject({ outcome: "continued", failed: 1 });
    await shows(sound, { ready: true });
    expect((await cluster.get(Lease, lease)).metadata.annotations?.[LEASE_ANNOTATIONS.failing]).toBe(
      `["${broken.key}"]`,
    );

    const failing = await cluster.waitFor(Bundle, broken, "PassFailed", "Reconciled");
    expect(conditionOf(failing, "Reconciled")).toMatchObject({ status: "False", message: "etcd is unwell" });
    expect(summaryOf(failing).reason).toBe("NoMembers");
    expect(cluster.attempts).toContainEqual(
      expect.objectContaining({
        retry: 3,
        status: 503,
        event: expect.objectContaining({ attributes: expect.objectContaining({ type: RECONCILE_EVENT }) }),
      }),
    );

    mend();
    await cluster.sweep(FUNCTION);
    expect(conditionOf(await cluster.get(Bundle, broken), "Reconciled")).toBeUndefined();
    // Spares the next test the wait for the last retry.
    cluster.dev.broker.restart();
  });
});

describe("the catch-up", () => {
  const alarm = inSystem(catchUpNameOf(FUNCTION));
  const alarmGone = () => cluster.until("the alarm to go", async () => !(await cluster.find(PingSource, alarm)));

  async function restartWithShortCatchUp() {
    const { environment } = cluster.dev.options;
    const { LULL_CATCH_UP } = environment;
    environment.LULL_CATCH_UP = "3s";
    await activator().scaleToZero();
    onTestFinished(async () => {
      environment.LULL_CATCH_UP = LULL_CATCH_UP;
      await activator().scaleToZero();
    });
  }

  it("finds a bundle that came with its namespace, while the source restarted", async () => {
    await cluster.sweep(FUNCTION);
    await restartWithShortCatchUp();
    // The restart nearly always loses these. This makes it always.
    mute(({ attributes }) => attributes.namespace === "together");

    const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "together" } };
    await cluster.apply([namespace, aConfigMap("page"), aBundle()], "together");

    await shows({ namespace: "together", name: "shop" }, { ready: true }, 90_000);
    await alarmGone();
    await cluster.settled();
    const pings = cluster.attempts.map(({ event }) => event.attributes).filter(({ type }) => type === PING_EVENT);
    expect([...new Set(pings.map(({ source }) => source?.split("/").at(-1)))]).toEqual([alarm.name]);
  });

  it("follows the start of a revision that the Lease does not name", async () => {
    await restartWithShortCatchUp();
    await cluster.patch(Lease, lease, { spec: { holderIdentity: "an-older-revision" } });

    await cluster.fetch(FUNCTION, "/health/readiness");

    const holder = async () => (await cluster.get(Lease, lease)).spec?.holderIdentity;
    await expect.poll(holder, { timeout: 90_000 }).toBe(`${FUNCTION}-00001`);
    await alarmGone();
  });
});

it("makes a Lease that was never applied, as under Argo CD", async () => {
  const { metadata, spec } = await cluster.get(Lease, lease);
  await cluster.delete(Lease, lease);

  await cluster.sweep(FUNCTION);

  expect(await cluster.get(Lease, lease)).toMatchObject({
    metadata: { labels: metadata.labels },
    spec: { leaseDurationSeconds: spec?.leaseDurationSeconds, holderIdentity: `${FUNCTION}-00001` },
  });
});

it("sends to a Broker with strict TLS and OIDC, with its CA and the pod's token", async () => {
  const pair = await loopbackCertificate("ingress.test");
  const tokens: unknown[] = [];
  const ingress = createServer(pair, (request, response) => {
    tokens.push(request.headers.authorization);
    response.writeHead(202).end();
  });
  const url = `https://${LOOPBACK}:${await listenOnLoopback(ingress)}`;
  onTestFinished(() => ingress.close().closeAllConnections());
  const tokenFile = join(scratchFolder(), "token");
  const settings = new Settings({ LULL_BROKER_TOKEN_FILE: tokenFile, LULL_LOG_LEVEL: "silent" });
  const kubeconfig = await cluster.dev.plane.kubeconfigFor(identityOf(FUNCTION), "sender.kubeconfig");
  const client = createClient({ name: FUNCTION }, settings, { kubeconfig });
  const sendTo = async (address: object) => {
    await cluster.patch(Broker, inSystem("lull"), [{ op: "add", path: "/status/address", value: address }], "status");
    return sendWorkItems(client, FUNCTION, [[{ key: { ...Bundle, namespace: "a", name: "b" }, causes: ["all"] }]]);
  };

  await expect(sendTo({ url })).rejects.toThrow(/self-signed certificate/);
  await sendTo({ url, CACerts: pair.cert });
  const guarded = { url, CACerts: pair.cert, audience: "the-broker" };
  await expect(sendTo(guarded)).rejects.toThrow(/wants a token for the audience the-broker: ENOENT/);
  for (const token of ["first", "renewed"]) {
    writeFileSync(tokenFile, `${token}\n`);
    await sendTo(guarded);
  }
  expect(tokens).toEqual([undefined, "Bearer first", "Bearer renewed"]);
});

describe("the broker's retries", () => {
  it("end at the dead-letter route, which warns on the root", async () => {
    const { delivery } = (await cluster.get(Trigger, interest)).spec;
    await cluster.patch(Trigger, interest, { spec: { delivery: { retry: 2, backoffDelay: "PT0.1S" } } });
    onTestFinished(async () => void (await cluster.patch(Trigger, interest, { spec: { delivery } })));
    const shop = await shopWith([]);
    failJobsIn(shop.namespace);

    await cluster.apply([aConfigMap("doomed")], shop.namespace);

    const warnings = () => cluster.list(Event, { namespace: shop.namespace, fields: "reason=DeadLetter" });
    await expect
      .poll(warnings)
      .toMatchObject([{ type: "Warning", involvedObject: { kind: Bundle.kind, name: "shop" } }]);
    await expect
      .poll(() => cluster.logs)
      .toContainEqual(expect.objectContaining({ msg: "dead letter", code: 503, roots: [shop.key] }));
    expect(Math.max(...cluster.attempts.filter(({ status }) => status === 503).map(({ retry }) => retry))).toBe(2);
    expect(await (await cluster.fetch(FUNCTION, "/metrics")).text()).toMatch(/^lull_dead_letters_total [1-9]/m);
  });

  it("converge after the API server was down for 20 s", { timeout: 240_000 }, async () => {
    const shop = await shopWith([]);
    const { plane, broker } = cluster.dev;
    const { lostFor } = mute();
    await cluster.apply([aConfigMap("page")], shop.namespace);
    const event = await lostFor("page");
    cluster.restoreTransit();

    await plane.stopApiServer();
    broker.accept(event);
    await Promise.all([answered({ ...shop, name: "page" }, "add", 503), sleep(20_000)]);
    await plane.startApiServer();

    await shows(shop, { members: ["ConfigMap/page"] }, 150_000);
    expect((await answered({ ...shop, name: "page" }, "add")).retry).toBeGreaterThan(0);
  });
});
