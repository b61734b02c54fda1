import { readFileSync } from "node:fs";
import {
  CertificateSigningRequest,
  ConfigMap,
  DaemonSet,
  Deployment,
  Ingress,
  Job,
  matches,
  Pod,
  Secret,
  type Selector,
  StatefulSet,
} from "lull/kinds";
import { describe, expect, it } from "vitest";
import { toYaml } from "../../../cli/yaml.ts";
import { Bundle, READINESS_ANNOTATION } from "../../../functions/bundle-state/api.ts";
import { MEMBER_KINDS } from "../../../functions/bundle-state/kinds.ts";
import {
  aBundle,
  aConfigMap,
  aDeployment,
  aJob,
  anIngress,
  anObject,
  aPod,
  aSecret,
  aService,
  podsLabelled,
  RUNNING,
  SHOP,
} from "../../../functions/bundle-state/testing/builders.ts";
import { bundlesIn, FUNCTION, summaryOf } from "../../support/bundles.ts";
import { dataJson, dataPath, hasUpstream, upstreamPath } from "../../support/data.ts";
import { useCluster } from "../../support/use-cluster.ts";

const cluster = useCluster({ functions: FUNCTION, settings: { BUNDLE_CSR_NAMESPACES: "all-kinds, signing, onap" } });
const { shows, answered, shopWith } = bundlesIn(cluster);

const everyArray = (value: unknown) => Object.fromEntries(MEMBER_KINDS.map(({ array }) => [array, value]));
const EMPTY = { ...everyArray([]), resourceCount: 0, readyCount: 0, ready: false, notReady: [], truncated: false };
const readiness = (value: string | null) => ({ metadata: { annotations: { [READINESS_ANNOTATION]: value } } });
const setStatus = (pod: Pod, status: object) => cluster.patch(Pod, pod.metadata, { status }, "status");

function aCsr(name: string) {
  const request = readFileSync(dataPath("bundle-state/request.csr"), "base64");
  return anObject(CertificateSigningRequest, name, {
    spec: { signerName: "example.com/demo", usages: ["client auth"], request },
  });
}

describe("membership", () => {
  it("fills in the status of a bundle that was sent with nulls, and has no members", async () => {
    const sent = { ...aBundle("nulls"), status: { ready: false, ...everyArray(null) } };
    await cluster.kubectl(["create", "-f", "-"], toYaml([sent]));

    await shows({ namespace: "default", name: "nulls" }, { ...EMPTY, reason: "NoMembers" });
  });

  it.skipIf(!hasUpstream)("takes ONAP's own examples unchanged", async () => {
    const namespace = await cluster.namespace("onap");
    for (const name of ["upstream", "orchestrator", "all-kinds"])
      await cluster.kubectl(["apply", "-n", namespace, "-f", upstreamPath(`bundle-state/examples/${name}.yaml`)]);

    for (const name of ["example-resourcebundlestate", "1234567890-web"])
      await shows({ namespace, name }, { ...EMPTY, reason: "NoMembers" });
    await shows({ namespace, name: "all-kinds" }, { resourceCount: 10, ...everyArray([expect.anything()]) });
  });

  it("lists all ten kinds from its own namespace, and CSRs only where the setting allows", async () => {
    const workloads = [Deployment, DaemonSet, StatefulSet].map((kind) =>
      anObject<object>(kind, "one", { spec: podsLabelled({ of: kind.plural }) }),
    );
    const plain = [aPod, aService, aConfigMap, aSecret, aJob, anIngress].map((build) => build("one"));
    const members = [...plain, ...workloads, aCsr("one"), aPod("stranger", { labels: {} })];
    const inside = await shopWith(members, "all-kinds");
    const outside = await shopWith(members);

    const { status = {} } = await shows(inside, { resourceCount: 10 });
    for (const { array, kind } of MEMBER_KINDS) {
      expect(status[array], array).toMatchObject([{ apiVersion: kind.apiVersion, kind: kind.kind }]);
      expect(status[array]?.[0]).not.toHaveProperty("spec");
      expect(status[array]?.[0]?.metadata.namespace).toBe(kind.namespaced ? inside.namespace : undefined);
    }
    await shows(outside, { resourceCount: 9, csrStatuses: [] });
    await cluster.delete(CertificateSigningRequest, { name: "one" });
    await shows(inside, { resourceCount: 9, csrStatuses: [] });
  });

  it("matches labels just as the API server does", async () => {
    const { labels, valid } = dataJson("bundle-state/selectors.json");
    const namespace = await cluster.namespace();
    const objects = Object.entries({ ...labels, f: { in: "notin" }, g: { constructor: "" } });
    await cluster.apply(
      objects.map(([name, labels]) => aConfigMap(name, { labels })),
      namespace,
    );
    const awkward: Selector[] = [
      { matchLabels: { in: "notin" } },
      { matchLabels: { constructor: "" } },
      { matchExpressions: [{ key: "constructor", operator: "DoesNotExist" }] },
      { matchExpressions: [{ key: "in", operator: "NotIn", values: ["in", "notin"] }] },
      ...[[""], ["web", ""], ["web", "", ""]].map((values) => ({
        matchExpressions: [{ key: "tier", operator: "In", values }],
      })),
    ];

    for (const selector of [...valid.map((each) => each.selector), ...awkward]) {
      const query = { namespace, labels: selector, fields: "metadata.name!=kube-root-ca.crt" };
      const listed = (await cluster.list(ConfigMap, query)).map(({ metadata }) => metadata.name);
      expect(listed, query.labels).toEqual(objects.filter(([, each]) => matches(selector, each)).map(([name]) => name));
    }
  });

  it("lets go of a deleted member, and hands a relabelled one to its new bundle", async () => {
    const blog = aBundle("blog", { matchLabels: { app: "blog" } });
    const shop = await shopWith([aConfigMap("deleted"), aConfigMap("moved"), aConfigMap("stays"), blog]);
    await shows(shop, { resourceCount: 3 });

    await cluster.delete(ConfigMap, { ...shop, name: "deleted" });
    await shows(shop, { members: ["ConfigMap/moved", "ConfigMap/stays"], resourceCount: 2 });
    await cluster.patch(ConfigMap, { ...shop, name: "moved" }, { metadata: { labels: { app: "blog" } } });

    await shows(shop, { members: ["ConfigMap/stays"], resourceCount: 1, readyCount: 1 });
    await shows({ ...shop, name: "blog" }, { members: ["ConfigMap/moved"], resourceCount: 1, readyCount: 1 });
  });

  it("follows a new selector", async () => {
    const tiers = ["a", "b", "c"].map((tier) => aConfigMap(tier, { labels: { tier } }));
    const shop = await shopWith([aConfigMap("old"), ...tiers]);
    await shows(shop, { members: ["ConfigMap/old"], observedGeneration: 1 });

    const selector = { matchLabels: null, matchExpressions: [{ key: "tier", operator: "In", values: ["a", "b"] }] };
    await cluster.patch(Bundle, shop, { spec: { selector } });

    await shows(shop, { members: ["ConfigMap/a", "ConfigMap/b"], observedGeneration: 2 });
  });

  it("reports an invalid selector without using it, while other bundles go on", async () => {
    const shop = await shopWith([aBundle("bad", { matchLabels: { app: "a,b=c" } })]);
    const bad = { ...shop, name: "bad" };
    await answered(bad, "add", 204);
    await cluster.apply([aConfigMap("bait", { labels: { app: "a", b: "c" } }), aConfigMap("page")], shop.namespace);

    await shows(shop, { members: ["ConfigMap/page"] });
    const message = 'spec.selector.matchLabels: "a,b=c" is not a label value';
    await shows(bad, { ...EMPTY, reason: "InvalidSelector", message });
    expect(cluster.proxy.calls.map(({ query }) => query.get("labelSelector"))).not.toContain("app=a,b=c");
  });

  it("refuses a bundle with no selector, or with an unknown operator", async () => {
    await expect(cluster.apply([{ ...aBundle(), spec: {} }])).rejects.toThrow("spec.selector: Required value");
    const near = aBundle("near", { matchExpressions: [{ key: "tier", operator: "Near" }] });
    await expect(cluster.apply([near])).rejects.toThrow('Unsupported value: "Near"');
  });

  it("shows no data of a Secret, a ConfigMap or a Pod's environment", async () => {
    const marker = "marker-of-a-secret";
    const shop = await shopWith([]);
    const containers = [{ name: "main", image: "nginx:1.27", env: [{ name: "PASSWORD", value: marker }] }];
    const members = [
      anObject(Secret, "plain", { stringData: { marker } }, { annotations: { copy: marker } }),
      anObject(Secret, "encoded", { data: { marker: btoa(marker) } }),
      anObject(ConfigMap, "settings", { data: { marker } }),
      anObject(Pod, "web", { spec: { containers } }),
    ];
    await cluster.kubectl(["apply", "-n", shop.namespace, "-f", "-"], toYaml(members));

    const { status } = await shows(shop, { resourceCount: 4 });
    const dryRun = await cluster.reconcile(FUNCTION, `${shop.key}?dryRun=true`);
    expect(dryRun.status.resourceCount).toBe(4);
    const shown = JSON.stringify([status, dryRun, await cluster.reconcile(FUNCTION, shop.key), cluster.logs]);
    expect(shown).not.toContain(marker);
    expect(shown).not.toContain(btoa(marker));
  });
});

describe("readiness", () => {
  it("follows a Deployment through its start and a rollout", async () => {
    const shop = await shopWith([aDeployment("web", 2), aService("web")]);
    const { namespace } = shop;
    const startPods = async () => {
      for (const pod of await cluster.list(Pod, { namespace, fields: "status.phase=Pending" }))
        await setStatus(pod, RUNNING);
    };
    await shows(shop, { waiting: ["Deployment Unavailable", "Pod Pending", "Pod Pending"], reason: "MembersNotReady" });

    await startPods();
    await cluster.kubectl([
      "wait",
      "-n",
      namespace,
      "--for=condition=Ready",
      "--timeout=60s",
      "resourcebundlestate/shop",
    ]);
    await shows(shop, { ready: true, reason: "AllReady", message: "4 of 4 members are ready" });
    expect(await cluster.kubectl(["get", "-n", namespace, "resourcebundlestates"])).toMatch(
      /READY +MEMBERS +READY-MEMBERS +REASON +AGE\nshop +true +4 +4 +AllReady/,
    );

    await cluster.kubectl(["set", "image", "-n", namespace, "deployment/web", "main=nginx:1.28"]);
    await shows(shop, { ready: false, waiting: ["Deployment RollingOut", "Pod Pending"] });
    await cluster.until("the rollout", async () => {
      await startPods();
      return summaryOf(await cluster.get(Bundle, shop)).ready;
    });
    const { status } = await shows(shop, { ready: true, resourceCount: 4 });
    expect(status?.deploymentStatuses).toMatchObject([{ status: { observedGeneration: 2, updatedReplicas: 2 } }]);
  });

  it("lets a Job answer for its failed Pod", async () => {
    const shop = await shopWith([aJob("migrate", { podLabels: SHOP })]);
    const nextPod = () =>
      cluster.until("a new Pod", async () =>
        (await cluster.list(Pod, { namespace: shop.namespace, fields: "status.phase=Pending" })).at(0),
      );
    // The Job's back-off counts from the Pod's end, so an end long ago spares the wait.
    const ended = (phase: string, exitCode: number) => ({
      phase,
      conditions: [],
      containerStatuses: [{ name: "main", state: { terminated: { exitCode, finishedAt: "2020-01-01T00:00:00Z" } } }],
    });

    const first = await nextPod();
    await setStatus(first, RUNNING);
    await shows(shop, { resourceCount: 2, waiting: ["Job Incomplete"] });
    await setStatus(first, ended("Failed", 1));
    await setStatus(await nextPod(), ended("Succeeded", 0));

    await shows(shop, { ready: true, message: "3 of 3 members are ready" });
  });

  it("excuses an Ingress with no address for as long as it is marked", async () => {
    const shop = await shopWith([anIngress("shop")]);
    await shows(shop, { waiting: ["Ingress NoAddress"] });

    await cluster.patch(Ingress, shop, readiness("ignore"));
    await shows(shop, { ready: true, members: ["Ingress/shop"] });
    await cluster.patch(Ingress, shop, readiness(null));
    await shows(shop, { ready: false, waiting: ["Ingress NoAddress"] });
  });

  it("waits for a suspended Job unless it is marked", async () => {
    const shop = await shopWith([aJob("shop", { suspend: true })]);
    await shows(shop, { waiting: ["Job Suspended"] });

    await cluster.patch(Job, shop, readiness("ignore"));
    await shows(shop, { ready: true });
    await cluster.patch(Job, shop, { ...readiness(null), spec: { suspend: false } });
    await shows(shop, { ready: false, waiting: ["Job Incomplete"] });
  });

  it("follows a CSR until it is issued, and shows its certificate", async () => {
    const shop = await shopWith([], "signing");
    const issued = dataJson("bundle-state/csr-issued.json");

    await cluster.apply([aCsr("client")]);
    await shows(shop, { waiting: ["CertificateSigningRequest Pending"] });
    await cluster.kubectl(["certificate", "approve", "client"]);
    await shows(shop, { waiting: ["CertificateSigningRequest NotIssued"] });
    await cluster.patch(CertificateSigningRequest, { name: "client" }, issued, "status");

    const { status } = await shows(shop, { ready: true });
    expect(status?.csrStatuses).toMatchObject([issued]);
  });

  it("lists a deleted member for as long as a finalizer holds it", async () => {
    const shop = await shopWith([aConfigMap("shop", { finalizers: ["example.com/hold"] })]);

    await cluster.delete(ConfigMap, shop);
    await shows(shop, { members: ["ConfigMap/shop"], waiting: ["ConfigMap Terminating"] });
    await cluster.patch(ConfigMap, shop, { metadata: { finalizers: null } });
    await shows(shop, { members: [], reason: "NoMembers" });
  });
});
