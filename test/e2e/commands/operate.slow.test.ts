import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FunctionDef } from "lull";
import * as k from "lull/kinds";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { DevCluster } from "../../../cli/dev/cluster.ts";
import { demoObjectsOf } from "../../../cli/dev/demo.ts";
import { freePort } from "../../../cli/dev/loopback.ts";
import { LULL_BIN } from "../../../cli/paths.ts";
import { FUNCTIONS } from "../../../cli/registry.ts";
import { toYaml } from "../../../cli/yaml.ts";
import { Machine, MachineDeployment } from "../../../functions/machine-deployment/api.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { Controller } from "../../../functions/tenancy/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { apisOf, rootKinds } from "../../../shared/api/define.ts";
import { SYSTEM_NAMESPACE, VERSION } from "../../../shared/api/install.ts";
import { KnativeService, PingSource, Trigger } from "../../../shared/knative/kinds.ts";
import { PAUSED_KEY } from "../../../shared/kube/conditions.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn, nameOf } from "./use-lull.ts";

/* One cluster with every function's demo. The last tests uninstall lull from it. */

const cluster = useCluster({
  functions: FUNCTIONS.map(({ name }) => name).join(","),
  admission: true,
  simulate: true,
  proxy: false,
  catchUp: "2s",
});
const { run, text, json } = lullOn(cluster);

const DEMO = FUNCTIONS.flatMap(demoObjectsOf);
const ROOT_KINDS = FUNCTIONS.flatMap(rootKinds) as k.Kind[];
const kindOf = (object: k.Obj) => ROOT_KINDS.find(({ kind }) => kind === object.kind) as k.Kind;
const ROOTS = DEMO.filter(kindOf);
const demo = (kind: k.Kind<unknown>) => structuredClone(DEMO.find((each) => each.kind === kind.kind));

const SECRET = "correct-horse-battery";
const KEPT = [
  ...FUNCTIONS.flatMap(apisOf),
  ...[k.Namespace, k.Node, k.Deployment, k.Service, k.ConfigMap, k.Secret, k.ResourceQuota, k.CustomResourceDefinition],
] as k.Kind[];

/** One field of the metadata of everything that users have. */
async function snapshot(field: "uid" | "resourceVersion") {
  const objects = (await Promise.all(KEPT.map((kind) => cluster.list(k.metadataOf(kind))))).flat();
  const theirs = objects.filter((each) => each.metadata.namespace !== SYSTEM_NAMESPACE && !k.isTerminating(each));
  return Object.fromEntries(theirs.map((each) => [k.keyText(k.keyOf(each)), each.metadata[field]]));
}

/** Waits until no pass has anything left to write. */
async function atRest() {
  await cluster.until("nothing to plan", async () => {
    await cluster.settled();
    const { roots } = await json(["plan", "--all"]);
    const left = roots.flatMap(({ writes }) => writes);
    if (left.length > 0) throw new Error(JSON.stringify(left));
    return true;
  });
}

/** Events are lost until the test ends. */
async function mute() {
  await cluster.settled();
  cluster.dev.broker.transit = () => [];
}

function fileOf(content: string) {
  const path = join(scratchFolder(), "objects.yaml");
  writeFileSync(path, content);
  return path;
}

beforeAll(async () => {
  await cluster.apply(DEMO.filter(({ kind }) => kind === "Namespace"));
  await cluster.settled();
  for (const object of DEMO) await cluster.until("admission", () => cluster.apply([object]));
  for (const root of ROOTS) await cluster.waitFor(kindOf(root), k.placeOf(root), undefined, "Ready", 120_000);
  await atRest();
}, 300_000);

describe("status", () => {
  const stateOf = async (name: string) => (await json(["status"])).functions.find((each) => each.name === name);

  it("tells awake from asleep, with the last sweep and each root", async () => {
    await mute();
    await cluster.sweep("bundle-state");
    await expect
      .poll(() => stateOf("bundle-state"))
      .toMatchObject({ state: "awake", version: VERSION, overdue: false });
    await cluster.dev.serving.get("bundle-state").scaleToZero();
    await expect.poll(() => stateOf("bundle-state")).toMatchObject({ state: "asleep", pods: 0 });

    const shown = await text(["status"]);
    expect(shown).toMatch(/^bundle-state +asleep +\d+[sm] ago +\d/m);
    for (const root of ROOTS) expect(shown).toMatch(new RegExp(`^${k.keyText(k.keyOf(root))} +True `, "m"));
    expect(shown).not.toContain("\u001b");
    expect((await json(["status", "-n", "demo"])).roots.map(k.keyText)).toEqual(["ResourceBundleState/demo/shop"]);
    expect(cluster.dev.serving.get("bundle-state").running.size).toBe(0);
  });

  it("shows only the roots that are named, also as YAML", async () => {
    const { roots } = parse(await text(["status", "nu/station", "md/demo-machines/workers", "-o", "yaml"]));
    expect(roots.map(k.keyText)).toEqual(["NodeUnit/station", "MachineDeployment/demo-machines/workers"]);
  });

  it("shows a change under --watch", async () => {
    const child = spawn(process.execPath, [LULL_BIN, "status", "-w", "--kubeconfig", cluster.dev.plane.kubeconfig]);
    onTestFinished(() => void child.kill());
    let output = "";
    child.stdout.on("data", (chunk) => (output += chunk));
    await expect.poll(() => output).toMatch(/NodeUnit\/station +True/);

    const pause = (value: string | null) =>
      cluster.patch(NodeUnit, { name: "station" }, { metadata: { annotations: { [PAUSED_KEY]: value } } });
    await pause("true");
    await expect.poll(() => output).toMatch(/NodeUnit\/station +True +Paused/);
    expect((await json(["status", "--unready"])).roots.map(k.keyText)).toEqual(["NodeUnit/station"]);
    await pause(null);
    await cluster.reconcile("sites", "NodeUnit/station");
  });
});

describe("plan", () => {
  const member = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "key", namespace: "demo", labels: { app: "shop" } },
    stringData: { password: SECRET },
  };
  const changed = (kind: k.Kind<unknown>, change: (spec: object) => void) => {
    const object = demo(kind);
    change(object.spec);
    return object;
  };

  it.each([
    {
      fn: "bundle-state",
      root: "ResourceBundleState/demo/shop",
      object: member,
      shows: /~ ResourceBundleState\/demo\/shop[\s\S]*resourceCount: 5 -> 6/,
    },
    {
      fn: "machine-deployment",
      root: "MachineDeployment/demo-machines/workers",
      object: changed(MachineDeployment, (spec) => (spec.replicas = 4)),
      shows: /~ spec.replicas: 3 -> 4/,
    },
    {
      fn: "sites",
      root: "NodeUnit/harbour",
      object: changed(NodeUnit, (spec) => (spec.setNode.labels = { "example.com/quay": "north" })),
      shows: /example.com\/quay/,
    },
    {
      fn: "tenancy",
      root: "Controller/hello-team/hello",
      object: changed(Controller, (spec) => (spec.tenancies[1].charts[0].settings[0].value = SECRET)),
      shows: /~ ConfigMap\/hello-live\/\S+\n +~ data\["index.html"\]\n/,
    },
    {
      fn: "tenant-quota",
      root: "TenantResourceQuota/orchard",
      object: changed(Environment, (spec) => (spec.resourceQuota["limits.cpu"] = "2")),
      shows: /resources\["limits.cpu"\]: "1" -> "2"/,
    },
  ])(
    "names the writes that $fn begins with, changes nothing and shows no secret",
    async ({ fn, root, object, shows }) => {
      await mute();
      const firstOf = ({ roots }) =>
        roots
          .find((each) => each.root === root)
          .writes.filter(({ later }) => !later)
          .map(nameOf)
          .sort();

      const before = await snapshot("resourceVersion");
      const [ifApplied, shown] = await Promise.all([
        json(["plan", "-f", "-"], toYaml([object])),
        text(["plan", "-f", "-", "--full"], toYaml([object])),
      ]);
      expect(await snapshot("resourceVersion")).toEqual(before);
      expect(shown).toMatch(shows);

      await cluster.apply([object]);
      const planned = await json(["plan", root]);
      const { writes } = await cluster.reconcile(fn, root);
      expect(firstOf(planned)).not.toEqual([]);
      expect(writes.slice(0, firstOf(planned).length).map(nameOf).sort()).toEqual(firstOf(planned));
      // A new Machine is named after its root's resourceVersion, which the apply has moved.
      const unnamed = (plan: object) => firstOf(plan).map((write) => write.replace(/^(create Machine\/.*-)\w+$/, "$1"));
      expect(unnamed(ifApplied)).toEqual(unnamed(planned));
      for (const spelling of [SECRET, btoa(SECRET)])
        expect(shown + JSON.stringify([ifApplied, planned])).not.toContain(spelling);

      cluster.restoreTransit();
      await cluster.sweep(fn);
      await atRest();
    },
  );

  it("counts first what a later round deletes", async () => {
    const shown = await text(["plan", "-f", "-"], toYaml([changed(Controller, (spec) => spec.tenancies.pop())]));
    expect(shown).toMatch(/^Plan: [2-9] to delete, 0 to create/);
    expect(shown).toMatch(/- Deployment\/hello-live\/\S+.*: the release was removed from spec.tenancies/);
  });

  it("drops a field that has left a file which kubectl applied", async () => {
    const unit = { ...demo(NodeUnit), metadata: { name: "pier" }, spec: { nodes: ["station-1"], unschedulable: true } };
    await cluster.kubectl(["apply", "-f", "-"], toYaml([unit]));
    await cluster.waitFor(NodeUnit, { name: "pier" });
    const shown = await text(["plan", "-f", "-"], toYaml([{ ...unit, spec: { nodes: ["station-1"] } }]));
    expect(shown).toMatch(/~ Node\/station-1[\s\S]*spec.unschedulable/);
  });

  it("shows nothing for a file that kubectl has applied, and exits 2 under --exit-code only for a change", async () => {
    await cluster.kubectl(["apply", "-f", "-"], toYaml(ROOTS));
    await atRest();
    expect(await text(["plan", "-f", "-", "--exit-code"], toYaml(ROOTS))).toMatch(
      /^Plan: 0 to delete, 0 to create, 0 to change/,
    );

    const larger = toYaml([changed(MachineDeployment, (spec) => spec.replicas++)]);
    const { code, stdout } = await run(["plan", "-f", "-", "--exit-code"], larger);
    expect(code).toBe(2);
    expect(stdout).not.toContain("finalizers");
  });

  it("plans new objects in a namespace that is yet to come", async () => {
    const file = toYaml(demoObjectsOf(FUNCTIONS.find(({ name }) => name === "machine-deployment") as FunctionDef));
    const { roots } = await json(["plan", "-f", "-"], file.replaceAll("demo-machines", "elsewhere"));
    const pool = roots.find(({ root }) => root === "MachineDeployment/elsewhere/workers");
    expect(pool.writes.map(nameOf)).toContain("patch MachineDeployment/elsewhere/workers");
  });

  it("gives the same result however the file was saved", async () => {
    await atRest();
    const pool = demo(MachineDeployment);
    pool.spec.replicas = 7;
    const clean = toYaml([pool]);
    const got = await cluster.kubectl(["get", "machinedeployments", "-n", "demo-machines", "-o", "yaml"]);
    const files = [
      clean.replaceAll("\n", "\r\n"),
      `\uFEFF${clean}`,
      `---\n# nothing\n---\n${clean}---\n${clean}`,
      toYaml([{ apiVersion: "v1", kind: "List", items: [pool] }]),
      JSON.stringify(pool, undefined, "\t"),
      got.replace(/^ {4}replicas: \d+$/m, "    replicas: 7"),
    ];
    const timeless = (plan: string) => plan.replace(/\d{4}-\S{14}Z/g, "TIME");
    const expected = timeless(await text(["plan", "-f", "-"], clean));
    expect(expected).toMatch(/spec.replicas: \d -> 7/);
    for (const file of files) expect(timeless(await text(["plan", "-f", fileOf(file)]))).toBe(expected);
  });

  it("names the cause of a mistake in one line", async () => {
    const closed = toYaml([
      {
        apiVersion: "v1",
        kind: "Config",
        clusters: [{ name: "c", cluster: { server: `https://127.0.0.1:${await freePort()}` } }],
        contexts: [{ name: "c", context: { cluster: "c" } }],
        "current-context": "c",
      },
    ]);
    const applying = (content: string) => ["plan", "-f", fileOf(content)];
    const unit = (spec: object) => applying(toYaml([{ ...demo(NodeUnit), spec }]));
    const mistakes: [string[], RegExp][] = [
      [["plan"], /KIND\/NAME/],
      [["plan", "pod/web"], /"pod" is no kind/],
      [["plan", "nu/nowhere"], /there is no NodeUnit\/nowhere/],
      [["status", "nu/nowhere"], /there is no NodeUnit\/nowhere/],
      [["explain", "nu/nowhere"], /there is no NodeUnit\/nowhere/],
      [["plan", "--all", "--context", "other"], /no context "other"/],
      [["plan", "--all", "--kubeconfig", fileOf(closed)], /ECONNREFUSED/],
      [["status", "--kubeconfig", fileOf(closed)], /ECONNREFUSED/],
      [["uninstall", "-n", "demo"], /takes no -n/],
      [["plan", "-f", "missing.yaml"], /cannot read missing.yaml/],
      [applying("# empty\n"), /holds no object/],
      [applying("a: [\nb"), /objects.yaml: .* line 2/],
      [applying("apiVersion: v1\nkind: Gadget\nmetadata: {name: x}"), /no kind "Gadget"/],
      [unit({ nodes: "harbour-1" }), /NodeUnit\/harbour is not valid: .*nodes/],
      [unit({ noodles: [] }), /NodeUnit\/harbour is not valid: .*noodles/],
      [applying(toYaml([{ ...member, data: { password: [SECRET] } }])), /Secret\/demo\/key is not valid/],
    ];
    await mapLimit(mistakes, 2, async ([args, cause]) => {
      const { code, stdout, stderr } = await run(args);
      expect({ code, stdout }, args.join(" ")).toEqual({ code: 1, stdout: "" });
      expect(stderr).toMatch(/^lull: .*\n$/);
      expect(stderr).toMatch(cause);
      expect(stderr).not.toContain(SECRET);
    });
  });
});

describe("explain", () => {
  const pool = { namespace: "demo-machines", name: "workers" };

  it("shows the conditions, Events, alarm, filter and plan", async () => {
    await cluster.patch(MachineDeployment, pool, { spec: { minReadySeconds: 3600, progressDeadlineSeconds: 7200 } });
    const explain = ["explain", "machinedeployment/workers", "-n", pool.namespace];
    await expect.poll(async () => Date.parse((await json(explain)).alarm.at)).toBeGreaterThan(Date.now() + 600_000);
    await mute();

    const { uid } = (await cluster.get(MachineDeployment, pool)).metadata;
    const event = (name: string, uid?: string) => ({
      apiVersion: "v1",
      kind: "Event",
      metadata: { ...pool, name },
      involvedObject: { kind: MachineDeployment.kind, ...pool, uid },
      type: "Normal",
      message: name,
    });
    await cluster.apply([event("of-this-pool", uid), event("of-an-earlier-pool", "other")]);

    const shown = await text(explain);
    expect(shown).toMatch(/^Conditions\n.*\n[\s\S]* Ready +False /m);
    expect(shown).toMatch(/^Events\n(.+\n)+ +\d+[sm] ago +Normal +of-this-pool\n/m);
    expect(shown).not.toContain("of-an-earlier-pool");
    expect(shown).toMatch(/^Alarm\n +Rings at \S+, in \d+m/m);
    expect(shown).toMatch(/^Filter\n +Wakes for: Machine in demo-machines/m);
    expect(shown).toMatch(/^Plan\n +Nothing to write/m);

    const trigger = { namespace: SYSTEM_NAMESPACE, name: "machine-deployment-interest" };
    await cluster.patch(Trigger, trigger, { spec: { filters: null } });
    expect((await json(explain)).filter).toEqual({ covered: [], missing: ["Machine in demo-machines", "Node"] });
  });

  it("follows a root to the one that acts for it, and knows fixed keys", async () => {
    const [machine] = await cluster.list(Machine, { namespace: pool.namespace });
    const set = `machineset/${pool.namespace}/${k.controllerOf(machine)?.name}`;
    expect((await json(["explain", set])).reconciledWith).toBe("MachineDeployment/demo-machines/workers");
    expect((await json(["explain", "hosts"])).plan.state).toBe("live");
  });
});

describe("uninstall", () => {
  const inSystem = (kind: k.Kind<unknown>) => cluster.list(kind, { namespace: SYSTEM_NAMESPACE });

  it("keeps all that users have, lets roots go, and leaves what a new install takes over", {
    timeout: 300_000,
  }, async () => {
    await atRest();
    await mute();
    const [uids, versions] = [await snapshot("uid"), await snapshot("resourceVersion")];

    const rehearsed = await json(["uninstall", "--dry-run"]);
    expect(await snapshot("resourceVersion")).toEqual(versions);
    expect(await inSystem(KnativeService)).toHaveLength(FUNCTIONS.length);

    const { done } = await json(["uninstall"]);
    expect(done).toEqual(expect.arrayContaining(rehearsed.done));
    expect(done[0].object).toMatch(/WebhookConfiguration\/lull$/);
    expect(done.map(({ object }) => object)).toContainEqual(expect.stringMatching(/^PingSource.*-alarm-/));
    expect(await snapshot("uid")).toEqual(uids);
    for (const kind of [KnativeService, Trigger, PingSource, k.Lease, k.Role]) expect(await inSystem(kind)).toEqual([]);
    const roles = await cluster.list(k.ClusterRole, {
      labels: { matchLabels: { "app.kubernetes.io/part-of": "lull" } },
    });
    expect(roles.map(({ metadata }) => metadata.name)).toEqual(["lull-gateway", "lull-gateway-leader"]);
    const crd = await cluster.get(k.CustomResourceDefinition, { name: k.crdNameOf(NodeUnit) });
    expect(crd.spec.conversion).toEqual({ strategy: "None" });
    expect(crd.spec.versions.filter(({ served }) => served).map(({ name }) => name)).toEqual(["v1alpha2"]);
    expect(await text(["uninstall"])).toBe("lull is not installed.\n");
    expect(await text(["status"])).toMatch(/^No function is installed/);

    await cluster.dev.stop();
    Object.assign(cluster, { dev: new DevCluster(cluster.dev.options) });
    await cluster.start();
    for (const { name } of FUNCTIONS) await cluster.sweep(name);
    await atRest();
    expect(await snapshot("uid")).toEqual(uids);
    expect((await cluster.get(Controller, k.placeOf(demo(Controller)))).metadata.finalizers).toHaveLength(1);

    await text(["uninstall"]);
    for (const root of ROOTS) await cluster.delete(kindOf(root), k.placeOf(root));
    for (const root of ROOTS)
      await cluster.until(`${root.kind} to go`, async () => !(await cluster.find(kindOf(root), k.placeOf(root))));
    expect((await cluster.get(k.Namespace, { name: "orchard-dev" })).status?.phase).toBe("Active");
  });
});
