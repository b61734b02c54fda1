import * as k from "lull/kinds";
import { beforeAll, expect, it } from "vitest";
import { demoObjectsOf } from "../../../cli/dev/demo.ts";
import { FUNCTIONS } from "../../../cli/registry.ts";
import { toYaml } from "../../../cli/yaml.ts";
import { isApi } from "../../../shared/api/crd.ts";
import { apisOf, rootKinds } from "../../../shared/api/define.ts";
import { sameJson } from "../../../shared/util/values.ts";
import { expectAsPlanned, snapshotOf } from "../../support/foresight.ts";
import { SEED, seeded, shuffled } from "../../support/seeded.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn } from "./use-lull.ts";

/* Each test plans a change to the demo, makes it, and compares. They run in order, on one cluster. */

const cluster = useCluster({ functions: FUNCTIONS.map(({ name }) => name).join(","), simulate: true, proxy: false });
const { run, text, json } = lullOn(cluster);

const STEPS = Number(process.env.LULL_TEST_EDITS ?? 10);
const DEMO = FUNCTIONS.flatMap(demoObjectsOf);
const ROOT_KINDS = FUNCTIONS.flatMap(rootKinds).filter(isApi) as k.Kind[];
const kinds = [
  ...FUNCTIONS.flatMap(apisOf),
  ...[k.Namespace, k.Node, k.Deployment, k.Service, k.ConfigMap, k.ResourceQuota, k.LimitRange, k.NetworkPolicy],
];
/** The simulated provider makes a Node for each Machine. */
const ignores = ({ kind, metadata }: k.Obj) => kind === k.Node.kind && metadata.name.startsWith("workers-");

const random = seeded(SEED);
const oneOf = <T>(...choices: T[]) => choices[Math.floor(random() * choices.length)];

/** Each edit changes one of the demo's objects in place. `n` counts the steps. */
const EDITS: Record<string, ((object, n: number) => unknown)[]> = {
  "ResourceBundleState/demo/shop": [({ spec }) => (spec.selector.matchLabels.app = oneOf("shop", "none"))],
  "MachineDeployment/demo-machines/workers": [
    ({ spec }) => (spec.replicas = oneOf(1, 2, 3, 4)),
    ({ spec }, n) => (spec.template.spec.versions.kubelet = `1.34.${n}`),
  ],
  "NodeUnit/harbour": [
    ({ spec }, n) => (spec.setNode.labels = { [`example.com/${oneOf("uplink", "quay")}`]: `v${n}` }),
    ({ spec }) =>
      (spec.setNode.taints = spec.setNode.taints ? undefined : [{ key: "wet", effect: "PreferNoSchedule" }]),
  ],
  "NodeGroup/stores": [
    ({ spec }) => (spec.nodeUnits = spec.nodeUnits[1] ? [oneOf("harbour", "station")] : ["harbour", "station"]),
  ],
  "EDeployment/demo-sites/till": [
    ({ spec }, n) => (spec.template.spec.containers[0].image = `nginx:1.${n + 28}`),
    ({ spec }) => (spec.replicas = oneOf(0, 1, 2)),
    ({ spec: { template } }, n) =>
      (template.spec.containers[0].env = oneOf(undefined, [{ name: "STEP", value: `${n}` }])),
  ],
  "Controller/hello-team/hello": [
    ({ spec }) => (spec.tenancies[0].charts[0].values = { replicas: oneOf(0, 1, 2) }),
    ({ spec }, n) => (spec.tenancies[0].charts[0].settings = [{ key: "greeting", value: `Hello ${n}` }]),
    ({ spec }) =>
      spec.tenancies[1]
        ? spec.tenancies.pop()
        : spec.tenancies.push({ namespace: "hello-live", charts: [{ chartName: "hello" }] }),
  ],
  "TenantResourceQuota/orchard": [({ spec }) => (spec.hard["limits.cpu"] = oneOf("2", "4", "8"))],
  "Environment/orchard-dev": [
    ({ spec }) => (spec.resourceQuota["limits.cpu"] = oneOf("500m", "2", "5")),
    ({ spec }, n) => (spec.resourceQuotaName = `quota-${n}`),
    ({ spec }, n) => (spec.project = `project-${n}`),
  ],
};

const objectCalled = (name: string) => DEMO.find((each) => k.keyText(k.keyOf(each)) === name);
const apply = (objects: object[]) => cluster.kubectl(["apply", "-f", "-"], toYaml(objects));

async function readiness() {
  const roots = (await Promise.all(ROOT_KINDS.map((kind) => cluster.list(kind)))).flat();
  return Object.fromEntries(roots.map((root) => [k.keyText(k.keyOf(root)), k.conditionOf(root, "Ready")?.reason]));
}

/** Waits for the functions, and for the rollouts and deletes that they have begun. It does not ask `lull plan`. */
function atRest() {
  const isBusy = (object) =>
    k.isTerminating(object) ||
    k.whyNotRolledOut(object) ||
    (object.kind === k.ResourceQuota.kind && !sameJson(object.spec.hard, object.status?.hard)) ||
    ["Progressing", "NotComplete", "AwaitingGrant", "WorkloadsNotReady"].includes(
      k.conditionOf(object, "Ready")?.reason,
    );
  return cluster.until(
    "all to be at rest",
    async () => {
      await cluster.settled();
      const busy = [...(await snapshotOf(cluster, kinds))].find(([, object]) => isBusy(object));
      if (busy) throw new Error(`${busy[0]} is busy`);
      const swept = await Promise.all(FUNCTIONS.map(({ name }) => cluster.sweep(name)));
      return swept.every(({ changes, failed }) => changes + failed === 0);
    },
    150_000,
  );
}

/** Makes the planned change, and checks the objects and each planned root's Ready. The files' own edits are not lull's. */
async function expectToHappen(plan, change: () => Promise<unknown>, files: k.Obj[] = []) {
  const before = await snapshotOf(cluster, kinds, ignores);
  await change();
  await atRest();
  const after = await snapshotOf(cluster, kinds, ignores);
  for (const file of files) {
    const name = k.keyText(k.keyOf(file));
    const { metadata, spec } = after.get(name);
    const key = "kubectl.kubernetes.io/last-applied-configuration";
    const old = before.get(name)?.metadata ?? { uid: metadata.uid };
    const annotations = { ...old.annotations, [key]: metadata.annotations[key] };
    before.set(name, { ...after.get(name), spec, metadata: { ...old, annotations } });
  }
  expectAsPlanned(plan, before, after, { kinds, ignores });
  const told = plan.roots.filter(({ ready }) => ready).map(({ root, ready }) => [root, ready.reason]);
  expect(await readiness()).toMatchObject(Object.fromEntries(told));
}

beforeAll(async () => {
  await apply(DEMO.filter(({ kind }) => kind === k.Namespace.kind));
  await cluster.settled();
  await apply(DEMO);
  await atRest();
}, 300_000);

it(`does what lull plan -f said, after each of ${STEPS} random edits (seed ${SEED})`, async () => {
  const all = Object.entries(EDITS).flatMap(([name, edits]) => edits.map((edit) => ({ name, edit })));
  let [queue, told] = [[], 0];
  for (let step = 0; step < STEPS; step++) {
    // Every edit has its turn before one is repeated.
    if (queue.length < 2) queue = shuffled(all, random);
    const chosen = queue.splice(0, 2);
    for (const { name, edit } of chosen) edit(objectCalled(name), step);
    const files = [...new Set(chosen.map(({ name }) => objectCalled(name)))];

    const plan = await json(["plan", "-f", "-"], toYaml(files));
    told += plan.objects.filter(({ marksOnly }) => !marksOnly).length;
    await expectToHappen(plan, () => apply(files), files).catch((error) => {
      console.error(`step ${step} applied:\n${toYaml(files)}`);
      throw error;
    });
  }
  expect(told).toBeGreaterThan(STEPS);
}, 900_000);

it("plans a new team on one screen, with the policy that lull makes for it", async () => {
  const fn = FUNCTIONS.find(({ name }) => name === "tenant-quota");
  const team: k.Obj[] = JSON.parse(JSON.stringify(demoObjectsOf(fn)).replaceAll("orchard", "grove"));

  const shown = await text(["plan", "-f", "-"], toYaml(team));
  expect(shown).toContain("+ TenantNetworkPolicy grove");
  expect(shown.split("\n").length).toBeLessThan(24);
  await expectToHappen(await json(["plan", "-f", "-"], toYaml(team)), () => apply(team), team);
});

it("says what it assumes of a pool's rollout, puts the deletes first, and says when time ran out", async () => {
  const pool = structuredClone(objectCalled("MachineDeployment/demo-machines/workers"));
  pool.spec.template.spec.versions.kubelet = "1.35.0";

  expect(await text(["plan", "-f", "-"], toYaml([pool]))).toMatch(
    /^Plan: [1-4] to delete.*\n\nDeletes\n +- Machine\/[\s\S]*Not known\n +It assumes that each new Machine boots/,
  );
  const { code, stdout } = await run(["plan", "-f", "-", "--timeout", "0s"], toYaml([pool]));
  expect(code).toBe(1);
  expect(stdout).toContain(
    "Time ran out before all was at rest. More follows for MachineDeployment/demo-machines/workers",
  );
});

it.each([
  {
    args: ["tenant/grove"],
    shows: /- Namespace\/grove-dev: .*delNamespace\n(.*\n)*? +- ResourceQuota grove-dev\/default/,
  },
  {
    args: ["controller/hello", "-n", "hello-team"],
    shows: /- Deployment\/hello-staging\/\S+: the Controller is being/,
  },
  { args: ["md/workers", "-n", "demo-machines"], shows: /--delete names it\n +- Machine demo-machines/ },
  { args: ["ns/demo-sites"], shows: /- EDeployment demo-sites\/till/ },
  { args: ["nu/harbour"], shows: /Losses\n +~ Node\/harbour-1\n(.*\n)*? +- metadata.labels.harbour/ },
])(
  "shows all that deleting $args.0 takes with it",
  async ({ args, shows }) => {
    const before = await snapshotOf(cluster, kinds);
    expect(await text(["plan", "--delete", ...args])).toMatch(shows);
    const plan = await json(["plan", "--delete", ...args]);
    expect([...(await snapshotOf(cluster, kinds)).values()].filter(k.isTerminating)).toEqual([]);
    expect([...(await snapshotOf(cluster, kinds)).keys()]).toEqual([...before.keys()]);

    await expectToHappen(plan, () => cluster.kubectl(["delete", "--wait=false", ...args]));
  },
  240_000,
);

it.each([
  ["gadget/x", /the cluster has no kind "gadget"/],
  ["namespace", /"namespace" is not KIND\/NAME/],
  ["configmap/nothing", /there is no ConfigMap\/default\/nothing/],
])("refuses --delete %s", async (target, cause) => {
  expect(await run(["plan", "--delete", target])).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
});

it("warns of a delete that the API server would refuse", async () => {
  expect(await text(["plan", "--delete", "ns/default"])).toMatch(/deleting Namespace\/default would be refused now/);
});
