import { ConfigMap, conditionOf, Event, Job, type Kind, Namespace, Pod, Secret } from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { Controller } from "../../../functions/tenancy/api.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn } from "../commands/use-lull.ts";
import {
  aChartMap,
  aController,
  aHookJob,
  aPage,
  at,
  entryOf,
  example,
  fromConfigMap,
  HOME,
  install,
  recordsOf,
  statesOf,
} from "./objects.ts";

const cluster = useCluster({ functions: "tenancy", simulate: true });

const PASSWORD =
  "{ apiVersion: v1, kind: Secret, metadata: { name: password }, data: { password: {{ randAlphaNum 9 | b64enc }} } }";
const app = aPage("app", { v: "{{ .Values.v }}" });
const TENANTS =
  "keyed seeded moved split kept grabbed stranger copied mistyped emptied specless foreseen reinstalled".split(" ");

beforeAll(async () => {
  await cluster.apply([
    ...example("applier-rbac.yaml"),
    ...TENANTS.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
    aChartMap("shop", [app, PASSWORD]),
  ]);
  await cluster.namespace();
});

const pass = (name: string, query = "") => cluster.reconcile("tenancy", `Controller/${HOME}/${name}${query}`);
const gone = (kind, place) =>
  cluster.until(`${kind.kind} ${place.name} to go`, async () => !(await cluster.find(kind, place)));
const shop = (name: string, namespace: string, more = {}, chart = {}) =>
  aController(name, { [namespace]: [fromConfigMap("shop", { v: "1" }, chart)] }, more);
/** The uids of the chart `shop`, and its password. */
async function shopIn(namespace: string) {
  const [page, secret] = [
    await cluster.find(ConfigMap, at("app", namespace)),
    await cluster.find(Secret, at("password", namespace)),
  ];
  return [page?.metadata.uid, secret?.metadata.uid, secret?.data?.password];
}
const NOTHING = [undefined, undefined, undefined];

/** Counts the objects that are made from now on. The proxy's calls would not do, since each test's end clears them. */
async function countMade(kind: Kind, namespace: string, name: string) {
  const uids = new Set();
  await cluster.watch(kind, (_, { metadata }) => metadata.name === name && uids.add(metadata.uid), { namespace });
  return () => uids.size;
}

describe.concurrent("a hook's object", () => {
  it("outlasts an upgrade that no longer renders it, and the Controller", async () => {
    const key = PASSWORD.replace("name: password", "name: db-key, annotations: { helm.sh/hook: pre-install }");
    await cluster.apply([aChartMap("keyed", [app, `{{ if .Release.IsInstall }}\n${key}\n{{ end }}`])]);
    const keyed = (v: string) => aController("keyed", { keyed: [fromConfigMap("keyed", { v })] });
    await install(cluster, keyed("1"));
    const made = await cluster.get(Secret, at("db-key", "keyed"));

    await install(cluster, keyed("2"));
    expect(await cluster.find(Secret, made.metadata)).toEqual(made);
    await cluster.delete(Controller, at("keyed"));
    await gone(Controller, at("keyed"));
    expect(await cluster.find(Secret, made.metadata)).toEqual(made);
    expect(await cluster.find(ConfigMap, at("app", "keyed"))).toBeUndefined();
  });

  it("is replaced when the chart is installed again, under the same name or another", async () => {
    await cluster.apply([aChartMap("reinstalled", [app, aPage("setup", {}, { "helm.sh/hook": "pre-install" })])]);
    const uids = new Set();
    for (const name of ["first", "first", "second"]) {
      await install(cluster, aController(name, { reinstalled: [fromConfigMap("reinstalled")] }));
      await cluster.delete(Controller, at(name));
      await gone(Controller, at(name));
      uids.add((await cluster.get(ConfigMap, at("setup", "reinstalled"))).metadata.uid);
    }
    expect(uids.size).toBe(3);
  });
});

describe.concurrent("a release", () => {
  it("runs a Job or a Pod once in a revision, though it is cleared away", async () => {
    const job = aHookJob("seed", {});
    const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "once" }, spec: job.spec.template.spec };
    await cluster.apply([
      aChartMap("seeded", [app, pod, { ...job, spec: { ...job.spec, ttlSecondsAfterFinished: 0 } }]),
    ]);
    const counts = [await countMade(Job, "seeded", "seed"), await countMade(Pod, "seeded", "once")];
    const seeded = (v: string) => aController("seeded", { seeded: [fromConfigMap("seeded", { v })] });

    for (const revision of [1, 2]) {
      await install(cluster, seeded(`${revision}`));
      await gone(Job, at("seed", "seeded"));
      await expect.poll(async () => (await cluster.get(Pod, at("once", "seeded"))).status.phase).toBe("Succeeded");
      await cluster.delete(Pod, at("once", "seeded"));
      expect(statesOf(await pass("seeded"))).toEqual({ "seeded/seeded": "Applied" });
      expect(await cluster.find(Pod, at("once", "seeded"))).toBeUndefined();
      expect(counts.map((count) => count())).toEqual([revision, revision]);
    }
  });

  it.for([
    {
      name: "its tenancy is removed",
      namespace: "moved",
      leave: () => cluster.apply([aController("moved-a", {}, { deletionPolicy: "Orphan" })]),
    },
    { name: "its Controller is deleted", namespace: "split", leave: () => cluster.delete(Controller, at("split-a")) },
  ])("is handed to a Controller that waits for it when $name", async ({ namespace, leave }) => {
    const first = await install(cluster, shop(`${namespace}-a`, namespace));
    const before = await shopIn(namespace);
    await install(cluster, shop(`${namespace}-b`, namespace, { adoptExisting: true }), "Conflict");

    await leave();
    await cluster.waitFor(Controller, at(`${namespace}-b`), undefined, "Ready", 25_000);
    expect(await shopIn(namespace)).toEqual(before);
    expect(await recordsOf(cluster, first)).toEqual([]);
  });

  it("is pruned though a Controller with no rights on it asks for it", async () => {
    await install(cluster, shop("grabbed", "grabbed"));
    const { spec } = shop("grabbed", "grabbed", { adoptExisting: true });
    await install(cluster, { ...aController("grabber", {}, {}, "stranger"), spec }, "Forbidden");

    await install(cluster, aController("grabbed", {}));
    expect(await shopIn("grabbed")).toEqual(NOTHING);
  });

  it("with deletionPolicy Orphan keeps its revision, stays when its entry goes, and can be adopted later", async () => {
    await install(cluster, shop("kept", "kept"));
    const before = await shopIn("kept");
    const root = await install(cluster, shop("kept", "kept", {}, { deletionPolicy: "Orphan" }));
    expect(entryOf(root, "kept").chartMessages).toMatchObject([{ revision: 1, deletionPolicy: "Orphan" }]);

    await install(cluster, aController("kept", {}));
    expect(await shopIn("kept")).toEqual(before);
    expect(await recordsOf(cluster, root)).toEqual([]);
    await install(cluster, shop("keeper", "kept", { adoptExisting: true }));
    expect(await shopIn("kept")).toEqual(before);
  });

  it("leaves copies of its object and of its record, and is not held up by them", async () => {
    const root = await install(cluster, shop("copied", "copied"));
    const originals = [await cluster.get(ConfigMap, at("app", "copied")), ...(await recordsOf(cluster, root))];
    const copies = originals.map(({ metadata: { namespace, labels, annotations }, ...rest }) => ({
      ...rest,
      metadata: { namespace, name: "copy", labels, annotations },
    }));
    await cluster.apply(copies);

    await cluster.delete(Controller, at("copied"));
    await gone(Controller, at("copied"));
    expect(await shopIn("copied")).toEqual(NOTHING);
    expect(await cluster.find(ConfigMap, at("copy", "copied"))).toBeDefined();
    expect(await cluster.find(Secret, at("copy"))).toBeDefined();
  });

  it("stays while the entry that replaced its own cannot be rendered", async () => {
    await install(cluster, shop("mistyped", "mistyped"));
    const before = await shopIn("mistyped");
    const slips = [
      [aController("mistyped", { mistyped: [fromConfigMap("shpo")] }), "SourceError"],
      [shop("mistyped", "mistyped", {}, { releaseName: "Shop" }), "Invalid"],
      [shop("mistyped", "Mistyped"), "Invalid"],
    ] as const;
    for (const [controller, reason] of slips) {
      const root = await install(cluster, controller, reason);
      expect(await shopIn("mistyped")).toEqual(before);
      expect(statesOf(root)["mistyped/shop"]).toBe("Removing");
      expect((await pass("mistyped", "?dryRun=true")).deletes).toEqual([]);
    }

    await install(cluster, shop("mistyped", "mistyped"));
    expect(await shopIn("mistyped")).toEqual(before);
  });

  it("stays when its chart renders nothing", async () => {
    await cluster.apply([aChartMap("emptied", [`{{ if .Values.on }}\n${PASSWORD}\n{{ end }}`])]);
    await install(cluster, aController("emptied", { emptied: [fromConfigMap("emptied", { on: "yes" })] }));
    await cluster.apply([aController("emptied", { emptied: [fromConfigMap("emptied")] })]);

    expect(statesOf(await pass("emptied"))).toEqual({ "emptied/emptied": "RenderFailed" });
    expect(await cluster.find(Secret, at("password", "emptied"))).toBeDefined();
  });

  it("stays when the Controller's spec is dropped", async () => {
    await install(cluster, shop("specless", "specless"));
    const before = await shopIn("specless");
    await cluster.patch(Controller, at("specless"), { spec: null });

    expect(conditionOf(await pass("specless"), "Ready")).toMatchObject({ reason: "Invalid" });
    expect(await shopIn("specless")).toEqual(before);
  });

  it("deletes what lull plan said it would, for the same reasons", async () => {
    const hook = (name: string, policy: string) =>
      aPage(name, {}, { "helm.sh/hook": "pre-install,pre-upgrade", "helm.sh/hook-delete-policy": policy });
    const templates = [
      hook("spent", "hook-succeeded"),
      hook("again", "before-hook-creation"),
      aPage("{{ .Values.v }}"),
    ];
    await cluster.apply([aChartMap("foreseen", templates)]);
    const foreseen = (v: string, ...more: object[]) =>
      aController("foreseen", { foreseen: [fromConfigMap("foreseen", { v }), ...more] });
    await install(cluster, foreseen("old", fromConfigMap("shop")));

    const { roots } = await lullOn(cluster).json(["plan", "-f", "-"], JSON.stringify(foreseen("new")));
    const deletesIn = (writes) =>
      writes
        .filter(({ op }) => op === "delete")
        .map(({ name, reason }) => ({ name, reason }))
        .sort((a, b) => a.name.localeCompare(b.name));
    const planned = deletesIn(roots[0].writes);
    expect(planned.map(({ name }) => name).join()).toMatch(/^again,app,lull-\w+,old,password,spent$/);

    await install(cluster, foreseen("new"));
    const events = (await cluster.list(Event, { namespace: HOME, fields: "involvedObject.name=foreseen" })).map(
      ({ message }) => message,
    );
    for (const { name, reason } of planned)
      expect(events.filter((message) => message.includes(`/${name}`) && message.includes(reason))).not.toEqual([]);
  });
});

it("a tenancy with createNamespace false waits for its namespace, and then goes on", async () => {
  const controller = shop("waiting", "awaited");
  Object.assign(controller.spec.tenancies[0], { createNamespace: false });
  const root = await install(cluster, controller, "NamespaceMissing", 20_000);
  expect(statesOf(root)).toEqual({ "awaited/shop": "NamespaceMissing" });
  expect(await cluster.find(Namespace, { name: "awaited" })).toBeUndefined();

  await cluster.apply([{ apiVersion: "v1", kind: "Namespace", metadata: { name: "awaited" } }]);
  await cluster.waitFor(Controller, at("waiting"), undefined, "Ready", 20_000);
});
