import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ConfigMap, conditionOf, isTerminating, Job, type Kind, Namespace, Secret } from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { Controller } from "../../../functions/tenancy/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { RECONCILE_EVENT } from "../../../shared/api/install.ts";
import { failure } from "../../../testing/proxy.ts";
import { scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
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
  synced,
} from "./objects.ts";
import { helmIn } from "./registries.ts";

const cluster = useCluster({ functions: "tenancy,tenant-quota", simulate: true, admission: true });

const TENANTS = "by-helm by-lull failing-helm failing-lull crashed refused earlier from to team wanted renamed".split(
  " ",
);
const aNamespace = (name: string, more = {}) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name, ...more } });

beforeAll(async () => {
  await cluster.apply([
    ...example("applier-rbac.yaml"),
    ...TENANTS.map((name) => aNamespace(name)),
    aChartMap("page", [aPage("page")]),
  ]);
  await cluster.namespace();
});

const pass = (name: string) => cluster.reconcile("tenancy", `Controller/${HOME}/${name}`);
const gone = (kind, place) =>
  cluster.until(`${kind.kind} ${place.name} to go`, async () => !(await cluster.find(kind, place)));
const remove = async (name: string) => {
  await cluster.delete(Controller, at(name));
  await gone(Controller, at(name));
};
const hook = (event: string, policy?: string) => ({
  "helm.sh/hook": event,
  ...(policy && { "helm.sh/hook-delete-policy": policy }),
});
const only = (when: string, object: object) => `{{ if ${when} }}\n${JSON.stringify(object)}\n{{ end }}`;

describe("hooks leave the objects that helm leaves", () => {
  /** Gives the chart to both, and resolves with a way to run helm on it. */
  async function share(name: string, templates: (string | object)[]) {
    const chart = aChartMap(name, templates);
    const folder = scratchFolder();
    mkdirSync(join(folder, name, "templates"), { recursive: true });
    for (const [key, text] of Object.entries(chart.data))
      writeFileSync(join(folder, name, key.replace("__", "/")), text);
    await cluster.apply([chart]);
    return (...args: string[]) => helmIn(cluster, folder, ...args);
  }

  /** Each call tells what is there, and which of it is new since the last. */
  function observer(namespace: string) {
    const known = new Set();
    return async () => {
      const lists = await Promise.all([ConfigMap, Job].map((kind: Kind) => cluster.list(kind, { namespace })));
      const objects = lists.flat().map(({ metadata }) => metadata);
      const shown = objects.map(({ name, uid }) => `${name} ${known.has(uid) ? "as before" : "new"}`);
      for (const { uid } of objects) known.add(uid);
      return shown;
    };
  }

  it("through an install, an upgrade, a removal and another install", async () => {
    const both = "pre-install,pre-upgrade";
    const helm = await share("hooked", [
      aPage("app", { v: "{{ .Values.v }}" }),
      aPage("kept", {}, { "helm.sh/resource-policy": "keep" }),
      only(".Release.IsInstall", aPage("once", {}, hook("pre-install"))),
      only('eq .Values.v "1"', aPage("dropped", {}, hook("post-install,post-upgrade"))),
      aPage("default", {}, hook(both)),
      aPage("default-kept", {}, { ...hook(both), "helm.sh/resource-policy": "keep" }),
      aPage("spent", {}, hook(both, "hook-succeeded")),
      aPage("stays", {}, hook(both, "hook-failed")),
      aHookJob("job-default", hook(both)),
      aHookJob("job-spent", hook(both, "hook-succeeded")),
      aHookJob("job-stays", hook(both, "hook-failed")),
      aPage("bye", {}, hook("pre-delete")),
      aPage("last", {}, hook("post-delete", "hook-succeeded")),
    ]);
    const [byHelm, byLull] = [observer("by-helm"), observer("by-lull")];
    const revise = (v: string) => [
      helm("upgrade", "--install", "hooked", "./hooked", "-n", "by-helm", `--set-string=v=${v}`),
      install(cluster, aController("hooked", { "by-lull": [fromConfigMap("hooked", { v })] })),
    ];
    const uninstall = (byLull: Promise<unknown>) => [helm("uninstall", "hooked", "-n", "by-helm"), byLull];

    for (const step of [
      () => revise("1"),
      () => revise("2"),
      () => uninstall(install(cluster, aController("hooked", {}))),
      () => revise("3"),
      () => uninstall(remove("hooked")),
    ]) {
      await Promise.all(step());
      const expected = await byHelm();
      expect(expected.join()).toContain("once");
      expect(await byLull()).toEqual(expected);
    }
  });

  it("when one fails, and that one does not run again", async () => {
    const job = aHookJob("c-fails", hook("pre-install", "hook-failed"), true);
    const helm = await share("failing", [
      aPage("app"),
      aPage("a-spent", {}, hook("pre-install", "hook-succeeded")),
      aPage("b-stays", {}, hook("pre-install", "hook-failed")),
      { ...job, spec: { ...job.spec, activeDeadlineSeconds: 1 } },
    ]);
    await Promise.all([
      expect(helm("install", "failing", "./failing", "-n", "failing-helm")).rejects.toThrow("pre-install"),
      install(cluster, aController("failing", { "failing-lull": [fromConfigMap("failing")] }), "HookFailed"),
    ]);

    expect(statesOf(await pass("failing"))).toEqual({ "failing-lull/failing": "HookFailed" });
    expect(await observer("failing-lull")()).toEqual(await observer("failing-helm")());
  });
});

describe("a Job with a TTL of 0 runs exactly once", () => {
  const job = aHookJob("seed", {});
  const seed = { ...job, spec: { ...job.spec, ttlSecondsAfterFinished: 0 } };
  const isCreate = ({ resource, isWrite }) => resource === "jobs" && isWrite;

  async function expectOneRun(name: string) {
    await cluster.waitFor(Controller, at(name));
    await gone(Job, at("seed", name));
    await pass(name);
    expect(cluster.proxy.calls.filter((call) => isCreate(call) && call.status === 201)).toHaveLength(1);
  }

  beforeAll(() => cluster.apply([aChartMap("seed", [seed])]));

  it("if the pass dies right after the create, and lull sleeps until it has finished", async () => {
    const made = cluster.proxy.stall(isCreate, "after");
    await cluster.apply([aController("crashed", { crashed: [fromConfigMap("seed")] })]);
    await made.reached;
    const wake = cluster.proxy.intercept(async (call, forward) =>
      call.from === "tenancy" ? failure(503, "asleep") : forward(),
    );
    await cluster.kill("tenancy");
    made.release();
    await cluster.until("the Job to end", async () => {
      const live = await cluster.find(Job, at("seed", "crashed"));
      return !live || live.status?.completionTime;
    });
    wake();
    await pass("crashed");
    await expectOneRun("crashed");
  });

  it("if the first create never reaches the API server", async () => {
    let tries = 0;
    cluster.proxy.intercept(async (call, forward) => (isCreate(call) && tries++ === 0 ? undefined : forward()));
    await cluster.apply([aController("refused", { refused: [fromConfigMap("seed")] })]);
    await expectOneRun("refused");
  });
});

it("a hook that an earlier lull put in a record's inventory is not pruned", async () => {
  await cluster.apply([
    aChartMap("earlier", [aPage("app"), only(".Values.key", aPage("key", {}, hook("pre-install")))]),
  ]);
  const earlier = (settings = {}) => aController("earlier", { earlier: [fromConfigMap("earlier", settings)] });
  const [{ metadata, data }] = await recordsOf(cluster, await install(cluster, earlier({ key: "yes" })));
  const progress = JSON.parse(atob(data.progress));
  progress.inventory.push({ ...progress.inventory[0], name: "key" });
  await cluster.patch(Secret, metadata, { data: { progress: btoa(JSON.stringify(progress)) } });

  await install(cluster, earlier());
  await remove("earlier");
  expect(await cluster.find(ConfigMap, at("key", "earlier"))).toBeDefined();
});

// These rely on events, so they do not run beside the next block, whose namespaces restart the event source.
describe("a removed release", () => {
  it.concurrent("that moves to another namespace goes only once it is rendered there", async () => {
    await install(cluster, aController("moving", { from: [fromConfigMap("page")] }));
    const source = { configMap: { name: "late" } };
    await install(cluster, aController("moving", { to: [fromConfigMap("page", {}, { source })] }), "SourceError");
    const deletes = async () => (await pass("moving?dryRun=true")).deletes.map(({ kind }) => kind);
    expect(await deletes()).toEqual([]);
    expect(await cluster.find(ConfigMap, at("page", "from"))).toBeDefined();

    await cluster.apply([aChartMap("late", [aPage("page")])]);
    await cluster.waitFor(Controller, at("moving"), undefined, "Ready", 20_000);
    expect(await cluster.find(ConfigMap, at("page", "from"))).toBeUndefined();
  });

  it.concurrent("leaves its hooks' objects to the release that replaces it", async () => {
    await cluster.apply([aChartMap("renamed", [aPage("page"), aPage("setup", {}, hook("pre-install"))])]);
    for (const releaseName of ["b", "a"]) {
      const controller = aController("renamed", { renamed: [fromConfigMap("renamed", {}, { releaseName })] });
      expect(Object.values(statesOf(await synced(cluster, controller)))).toEqual(["Applied"]);
    }
  });

  it.concurrent("waits for another team's Controller until its applier may patch every object", async () => {
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "key" } };
    const chart = aChartMap("wanted", [aPage("page"), secret]);
    await cluster.apply([chart, { ...chart, metadata: at("wanted", "team") }]);
    const kubectl = (command: string) => cluster.kubectl(command.split(" "));
    const bind = (name: string, namespace: string, role: string) =>
      kubectl(`create rolebinding ${name} -n ${namespace} ${role} --serviceaccount=team:lull-applier`);
    await kubectl("create role some -n wanted --verb=get,patch --resource=configmaps");
    await bind("some", "wanted", "--role=some");
    await bind("all", "team", "--clusterrole=lull-tenancy-applier");
    const tenancies = { wanted: [fromConfigMap("wanted")] };
    await install(cluster, aController("giver", tenancies));
    const { uid } = (await cluster.get(Secret, at("key", "wanted"))).metadata;
    await install(cluster, aController("taker", tenancies, { adoptExisting: true }, "team"), "Forbidden");

    await cluster.apply([aController("giver", {})]);
    expect(entryOf(await pass("giver"), "wanted").chartMessages).toMatchObject([
      { state: "Removing", errorMessage: expect.stringContaining("team/taker") },
    ]);
    await bind("all", "wanted", "--clusterrole=lull-tenancy-applier");
    await cluster.until("the giver to let go", async () => !entryOf(await pass("giver"), "wanted"));
    await cluster.reconcile("tenancy", "Controller/team/taker");
    await cluster.waitFor(Controller, at("taker", "team"));
    expect((await cluster.get(Secret, at("key", "wanted"))).metadata.uid).toBe(uid);
  });
});

describe.concurrent("a namespace", () => {
  const DELETE = { namespaceDeletionPolicy: "Delete" };
  const paged = (name: string, more = {}, chart = {}) =>
    aController(name, { [name]: [fromConfigMap("page", {}, chart)] }, more);
  const isThere = async (name: string) => {
    const namespace = await cluster.find(Namespace, { name });
    return namespace !== undefined && !isTerminating(namespace);
  };
  /** A new namespace costs events, so these ask for passes as a catch-up would. */
  async function settle(controller: ReturnType<typeof aController>, reason = "Ready") {
    await cluster.apply([controller]);
    await cluster.until(
      reason,
      async () => conditionOf(await pass(controller.metadata.name), "Ready")?.reason === reason,
    );
  }
  async function remove(name: string) {
    await cluster.delete(Controller, at(name));
    await cluster.until(`Controller ${name} to go`, async () => {
      await cluster.event("tenancy", { type: RECONCILE_EVENT }, { keys: [{ kind: Controller.kind, ...at(name) }] });
      return !(await cluster.find(Controller, at(name)));
    });
  }
  async function deleteNamespace(name: string) {
    const { uid } = (await cluster.get(Namespace, { name })).metadata;
    await cluster.delete(Namespace, { name });
    await cluster.until(`${name} to go`, async () => (await cluster.find(Namespace, { name }))?.metadata.uid !== uid);
  }
  async function claim(name: string) {
    const object = (kind: string, spec: object) => ({
      apiVersion: Environment.apiVersion,
      kind,
      metadata: { name },
      spec,
    });
    await cluster.apply([object("TenantResourceQuota", { hard: {} }), object("Tenant", { admin: [] })]);
    const spec = { tenant: name, project: "shop", namespace: name, deletePolicy: "delLabels" };
    await cluster.apply([object(Environment.kind, spec)]);
    await cluster.until(
      "the claim",
      async () => (await cluster.get(Namespace, { name })).metadata.annotations["lull.dev/environment-uid"],
    );
  }

  it.for(["found", "found-earlier"])("that the Controller did not create is not made again (%s)", async (name) => {
    await cluster.apply([aNamespace(name)]);
    await settle(paged(name));
    if (name === "found-earlier") {
      await cluster.patch(Controller, at(name), { metadata: { annotations: { "lull.dev/paused": "true" } } });
      const { status } = await pass(name);
      const updatedTenancies = status.updatedTenancies.map(({ ownsNamespace: _, ...entry }) => entry);
      await cluster.patch(Controller, at(name), { status: { updatedTenancies } }, "status");
    }
    await deleteNamespace(name);
    await cluster.patch(Controller, at(name), { metadata: { annotations: null } });

    expect(statesOf(await pass(name))).toEqual({ [`${name}/page`]: "NamespaceMissing" });
    expect(await isThere(name)).toBe(false);
    await cluster.apply([aNamespace(name)]);
    await cluster.waitFor(Controller, at(name));
    expect(await cluster.find(ConfigMap, at("page", name))).toBeDefined();
  });

  it("that the Controller created is made again", async () => {
    await settle(paged("made"));
    await deleteNamespace("made");
    await pass("made");
    expect(await cluster.find(ConfigMap, at("page", "made"))).toBeDefined();
  });

  it("that an Environment claims stays, and the Controller's deletion ends", async () => {
    await settle(paged("claimed", DELETE));
    await claim("claimed");
    await remove("claimed");
    expect(await isThere("claimed")).toBe(true);
  });

  it("that is a copy of one that the Controller created stays", async () => {
    await settle(paged("original", DELETE));
    const { annotations, managedFields } = (await cluster.get(Namespace, { name: "original" })).metadata;
    await cluster.kubectl(["create", "-f", "-"], JSON.stringify(aNamespace("copy", { annotations, managedFields })));
    await settle(aController("original", { original: [], copy: [] }, DELETE));

    await remove("original");
    expect([await isThere("original"), await isThere("copy")]).toEqual([false, true]);
  });

  it.for(["entry", "controller"])("that holds an orphaned release stays when its %s goes", async (what) => {
    const name = `orphaned-${what}`;
    await settle(paged(name, DELETE, { deletionPolicy: "Orphan" }));
    if (what === "entry") await settle(aController(name, { [name]: [] }, DELETE));
    await remove(name);
    expect(await isThere(name)).toBe(true);
    expect(await cluster.find(ConfigMap, at("page", name))).toBeDefined();
  });

  it("stays with a release that is handed over, also to an entry of another name", async () => {
    await settle(paged("handed", DELETE));
    const { uid } = (await cluster.get(ConfigMap, at("page", "handed"))).metadata;
    const charts = [fromConfigMap("page", {}, { releaseName: "other" })];
    await settle(aController("adopter", { handed: charts }, { adoptExisting: true }), "Conflict");

    await remove("handed");
    expect(statesOf(await pass("adopter"))).toEqual({ "handed/page(other)": "Applied" });
    expect((await cluster.get(ConfigMap, at("page", "handed"))).metadata.uid).toBe(uid);
    expect(await isThere("handed")).toBe(true);
  });
});
