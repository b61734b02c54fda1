import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CustomResourceDefinition, conditionOf, Job, namespacedKind } from "lull/kinds";
import { beforeAll, expect, it } from "vitest";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { aBundle, aConfigMap, aJob, anObject, SHOP } from "../../../functions/bundle-state/testing/builders.ts";
import { timestamp } from "../../../shared/util/values.ts";
import { bundlesIn, FUNCTION } from "../../support/bundles.ts";
import { scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn } from "../commands/use-lull.ts";
import { helmIn } from "../tenancy/registries.ts";

const Claim = namespacedKind("v1", "PersistentVolumeClaim");
const Widget = namespacedKind("example.com/v1", "WebWidget");
const Late = namespacedKind("late.example.com/v1", "Policy");
const BUNDLE_EXTRA_KINDS =
  "persistentvolumeclaims/v1, webwidgets.example.com/v1, policies.late.example.com/v1, nodes/v1";

const cluster = useCluster({ functions: FUNCTION, catchUp: "2s", install: { settings: { BUNDLE_EXTRA_KINDS } } });
const { shows, shopWith } = bundlesIn(cluster);

/** Its objects keep the status that they are applied with. */
function aCrd({ apiVersion, kind, plural }) {
  const [group] = apiVersion.split("/");
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const versions = [{ name: "v1", served: true, storage: true, schema }];
  const spec = { group, scope: "Namespaced", names: { kind, plural }, versions };
  return anObject(CustomResourceDefinition, `${plural}.${group}`, { spec });
}
const aWidget = (name: string, status: object) => anObject(Widget, name, { spec: { password: "hidden" }, status });
const having = (type: string, status: string) => ({ conditions: [{ type, status, reason: `${type}${status}` }] });

beforeAll(async () => {
  await cluster.apply([aCrd(Widget)]);
  const probe = await shopWith([aWidget("probe", {})]);
  // The source restarts once it finds the kind.
  await cluster.until("an event about a widget", async () => {
    await cluster.patch(Widget, { ...probe, name: "probe" }, { spec: { at: Date.now() } });
    return cluster.attempts.some(({ event }) => event.attributes.kind === "webwidget");
  });
});

it("lists a claim and a custom resource, and follows each by its events", async () => {
  const resources = { requests: { storage: "1Gi" } };
  const claim = anObject(Claim, "data", { spec: { accessModes: ["ReadWriteOnce"], resources } });
  const shop = await shopWith([aConfigMap("page"), claim]);
  await shows(shop, { resourceCount: 2, waiting: ["PersistentVolumeClaim Pending"] });

  await cluster.apply([aWidget("knob", having("Ready", "False"))], shop.namespace);
  const bundle = await shows(shop, { waiting: ["PersistentVolumeClaim Pending", "WebWidget ReadyFalse"] });
  expect(bundle.status.otherStatuses.map(({ kind }) => kind)).toEqual([Claim.kind, Widget.kind]);
  expect(JSON.stringify(bundle)).not.toContain("hidden");
  const lull = lullOn(cluster);
  expect((await lull.json(["explain", shop.key])).filter.covered).toContain(`webwidget in ${shop.namespace}`);
  const planned = await lull.json(["plan", "-n", shop.namespace, "-f", "-"], JSON.stringify(aWidget("dial", {})));
  expect(planned.summary).toMatchObject({ roots: 1, change: 1 });

  const volume = { accessModes: ["ReadWriteOnce"], capacity: resources.requests, hostPath: { path: "/data" } };
  await cluster.apply([anObject({ apiVersion: "v1", kind: "PersistentVolume" }, "disk", { spec: volume })]);
  await shows(shop, { waiting: ["WebWidget ReadyFalse"] });
  await cluster.delete(Widget, { ...shop, name: "knob" });
  await shows(shop, { ready: true, resourceCount: 2 });
});

it("names a kind that the cluster lacks or that is cluster-scoped, goes on without it, and sees it arrive", async () => {
  const shop = await shopWith([aConfigMap("page")]);
  const unresolved = async () => conditionOf(await cluster.get(Bundle, shop), "ResolvedRefs").message;
  await shows(shop, { ready: true });
  expect(await unresolved()).toBe(
    "BUNDLE_EXTRA_KINDS: policies.late.example.com/v1 is not served by this cluster; " +
      "BUNDLE_EXTRA_KINDS: nodes/v1 is cluster-scoped, so no bundle may see it",
  );

  await cluster.apply([aCrd(Late), anObject(Late, "rule", {}, { namespace: shop.namespace })]);
  await shows(shop, { resourceCount: 2 });
  expect(await unresolved()).not.toContain("policies");
});

it.concurrent.for(
  [
    {},
    { observedGeneration: 1 },
    { observedGeneration: 7, ...having("Ready", "True") },
    having("Ready", "True"),
    having("Ready", "False"),
    having("Ready", "Unknown"),
    having("Available", "False"),
    having("Reconciling", "True"),
    having("Reconciling", "False"),
    { conditions: [...having("Ready", "True").conditions, ...having("Stalled", "True").conditions] },
  ].map((status, i) => ({ status, name: `kstatus-${i}` })),
)("agrees with helm's kstatus on $status", async ({ status, name }, test) => {
  const [chart, labels] = [scratchFolder(test), { case: name }];
  mkdirSync(join(chart, "templates"));
  writeFileSync(join(chart, "Chart.yaml"), `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`);
  writeFileSync(join(chart, "templates/it.yaml"), JSON.stringify(anObject(Widget, name, { status }, { labels })));
  const refusal = await helmIn(cluster, chart, "install", name, ".", "--wait=watcher", "--timeout=15s").then(
    () => "",
    ({ stderr }) => stderr,
  );
  test.expect(refusal).toMatch(/^$|status: (InProgress|Failed)/);

  await cluster.apply([aBundle(name, { matchLabels: labels })]);
  const bundle = await cluster.waitFor(
    Bundle,
    { namespace: "default", name },
    refusal ? "MembersNotReady" : "AllReady",
  );
  test.expect(bundle.status.resourceCount).toBe(1);
});

it("excuses a CronJob's failed Job once a later run has succeeded", async () => {
  const jobTemplate = { metadata: { labels: SHOP }, spec: { ...aJob("x").spec, managedBy: "example.com/test" } };
  const cronJob = anObject(namespacedKind("batch/v1", "CronJob"), "report", {
    spec: { schedule: "0 0 1 1 *", suspend: true, jobTemplate },
  });
  const shop = await shopWith([cronJob]);
  async function run(name: string, ...types: string[]) {
    await cluster.kubectl(["create", "job", name, "--from=cronjob/report", "-n", shop.namespace]);
    const now = timestamp(new Date());
    const conditions = types.map((type) => ({ type, status: "True", lastTransitionTime: now }));
    const status = { startTime: now, conditions, ...(types.includes("Complete") && { completionTime: now }) };
    await cluster.patch(Job, { ...shop, name }, { status }, "status");
  }

  await run("report-1", "FailureTarget", "Failed");
  await shows(shop, { ready: false, waiting: ["Job Failed"] });
  await run("report-2", "SuccessCriteriaMet", "Complete");
  await shows(shop, { ready: true, resourceCount: 2 });
  await run("report-3", "FailureTarget", "Failed");
  await shows(shop, { notReady: [{ name: "report-3" }] });
});
