import { Deployment } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { MachineSet } from "../../../functions/machine-deployment/api.ts";
import { Controller } from "../../../functions/tenancy/api.ts";
import { runGuide } from "../../support/guide.ts";
import { onTerminal } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { kubelet, NEVER_READY, NEW, NEWER, OLD } from "../machine-deployment/objects.ts";
import { usePools } from "../machine-deployment/pool.ts";
import { aFleet, appChart, imageOf } from "../tenancy/fleet.ts";
import { example, HOME, install } from "../tenancy/objects.ts";
import { afterContext, lullOn } from "./use-lull.ts";

const cluster = useCluster({ functions: "machine-deployment,tenancy", simulate: true, catchUp: "2s" });
const { start } = usePools(cluster);
const lull = lullOn(cluster);
const rollout = (...args: string[]) => lull.text(["rollout", ...args]);

async function errorOf(...args: string[]) {
  const { code, stderr } = await lull.run(["rollout", ...args]);
  expect(code).toBe(1);
  return afterContext(stderr).trim();
}

describe.concurrent("lull rollout", () => {
  it("runs the guide to rolling a node pool", { timeout: 400_000 }, (test) =>
    runGuide("docs/guides/roll-a-node-pool.md", cluster, { test }),
  );

  it("numbers revisions and keeps their causes as kubectl rollout does", async ({ expect }) => {
    const pool = await start("twin", { replicas: 1, revisionHistoryLimit: 5 });
    await cluster.kubectl(["create", "deployment", "twin", `--image=${OLD}`, "--replicas=0"]);
    await cluster.kubectl(["rollout", "status", "deployment/twin"]);
    const both = async (verb: string, ...flags: string[]) => {
      await cluster.kubectl(["rollout", verb, "deployment/twin", ...flags]);
      await rollout(verb, "md/twin", ...flags);
    };
    async function expectSame() {
      await both("status");
      const ours = (await lull.json(["rollout", "history", "md/twin"])).revisions;
      const theirs = (await cluster.kubectl(["rollout", "history", "deployment/twin"])).match(/^\d+ .*$/gm);
      const lines = ours.map(({ revision, changeCause = "<none>" }) => `${revision} ${changeCause}`);
      expect(lines).toEqual(theirs.map((line) => line.replace(/ +/, " ")));
      expect(await pool.versions()).toEqual([imageOf(await cluster.get(Deployment, pool.at))]);
    }

    for (const version of [NEW, NEWER]) {
      const metadata = { annotations: { "kubernetes.io/change-cause": `to ${version}` } };
      await pool.change(kubelet(version), metadata);
      const image = { op: "replace", path: "/spec/template/spec/containers/0/image", value: version };
      const cause = { op: "add", path: "/metadata/annotations/kubernetes.io~1change-cause", value: `to ${version}` };
      await cluster.patch(Deployment, pool.at, [image, cause]);
      await expectSame();
    }
    for (const step of [["undo"], ["undo", "--to-revision", "1"], ["undo", "--to-revision", "5"], ["restart"]]) {
      await both(step[0], ...step.slice(1));
      await expectSame();
    }
    expect(await rollout("history", "md/twin", "--revision", "3")).toContain(`kubelet: ${NEWER}`);
  });

  it("says in one line what it cannot do, and changes nothing", async ({ expect }) => {
    const pool = await start("plain", { replicas: 1 });
    const name = "MachineDeployment/default/plain";
    expect(await errorOf("undo", "md/plain")).toBe(`lull: ${name} has no earlier revision`);
    expect(await errorOf("undo", "md/plain", "--to-revision", "7")).toBe(`lull: ${name} has no revision 7: it has 1`);
    expect(await errorOf("undo", "md/plain", "--to-revision", "x")).toContain('--to-revision: "x" is not a whole');
    expect(await errorOf("status", "md/plain", "--timeout", "5")).toContain('--timeout: "5" is not a duration');
    expect(await errorOf("resume", "md/plain")).toBe(`lull: ${name} is not paused`);
    expect(await errorOf("status", "md/none")).toBe("lull: MachineDeployment/default/none does not exist");
    expect(await errorOf("undo", "edeploy/x")).toBe(
      "lull: this does not work on EDeployment, only on MachineDeployment",
    );
    expect((await pool.root()).metadata.generation).toBe(1);

    await rollout("pause", "md/plain");
    expect(await errorOf("pause", "md/plain")).toBe(`lull: ${name} is already paused`);
    for (const verb of ["undo", "restart"]) expect(await errorOf(verb, "md/plain")).toContain("is paused: run lull");
    expect(await cluster.list(MachineSet, { labels: { matchLabels: { pool: "plain" } } })).toHaveLength(1);
  });

  it("prints each state once in a pipe, redraws one line on a terminal, and times out", async (test) => {
    const pool = await start("stuck", { replicas: 1 });
    await pool.change(kubelet(NEW, NEVER_READY));
    await pool.reaches([1, 1]);
    await pool.reconcile();
    const args = ["rollout", "status", "md/stuck", "--kubeconfig", cluster.dev.plane.kubeconfig];

    const piped = await lull.run([...args, "--timeout", "2s"]);
    test.expect(piped.code).toBe(1);
    test
      .expect(piped.stdout)
      .toMatch(/^Waiting for MachineDeployment\/default\/stuck: 1 of 1 Machines are updated.*\n$/);
    test.expect(piped.stderr).toContain("timed out waiting for");
    test.expect(await lull.json([...args, "--watch=false"])).toMatchObject({ state: "waiting" });

    const { code, output } = await onTerminal([...args, "--timeout", "3s"]);
    test.expect([code, output.split("\n").length]).toEqual([1, 2]);
    test.expect(output.split("\r\u001b[K").length).toBeGreaterThan(2);
  });
});

it("pauses, resumes and follows a Controller, and exits 1 when its rollout halts", async () => {
  await cluster.apply([...example("applier-rbac.yaml"), appChart]);
  await cluster.namespace(HOME);
  const fleet = (values: object) => aFleet("shops", ["one", "two"], values, { rollout: { timeoutSeconds: 5 } });
  const shops = `${Controller.kind}/${HOME}/shops`;
  await install(cluster, fleet({ image: "v1", replicas: 0 }));

  await rollout("pause", shops);
  await cluster.apply([fleet({ image: "v2", replicas: 0 })]);
  expect(await rollout("status", shops, "--watch=false")).toContain("It is paused");
  await rollout("resume", shops);
  expect(await rollout("status", shops)).toContain("successfully rolled out");
  expect(imageOf(await cluster.get(Deployment, { namespace: "two", name: "web" }))).toBe("v2");

  await cluster.apply([fleet({ image: "v3", pool: "none" })]);
  expect(await errorOf("status", shops)).toContain("The rollout is halted at one");
});
