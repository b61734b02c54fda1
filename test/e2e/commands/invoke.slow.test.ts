import { spawn } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { createInterface } from "node:readline";
import { conditionOf } from "lull/kinds";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { writeKubeconfig } from "../../../cli/dev/credentials.ts";
import { freePort } from "../../../cli/dev/loopback.ts";
import { LULL_BIN } from "../../../cli/paths.ts";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { inSystem } from "../../../shared/api/install.ts";
import { KnativeService } from "../../../shared/knative/kinds.ts";
import { Lease } from "../../../shared/kube/kinds.ts";
import { failure } from "../../../testing/proxy.ts";
import { lull, scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { activatorPod } from "./kubelet.ts";
import { afterContext } from "./use-lull.ts";

const FUNCTION = "bundle-state";
const cluster = useCluster({ functions: FUNCTION, settings: { LULL_REQUIRE_TOKEN: "true" } });

const run = (...args: string[]) => lull(args, { env: { KUBECONFIG: cluster.dev.plane.kubeconfig } });

// With every event lost, only a command can have run a pass.
beforeEach(() => {
  cluster.dev.broker.transit = () => [];
});

async function aBundle(name: string) {
  const at = { namespace: "default", name };
  const spec = { selector: { matchLabels: { app: name } } };
  await cluster.apply([{ apiVersion: Bundle.apiVersion, kind: Bundle.kind, metadata: at, spec }]);
  onTestFinished(() => cluster.delete(Bundle, at));
  return { ready: async () => conditionOf(await cluster.get(Bundle, at), "Ready") };
}

async function startProxy(kubeconfig = cluster.dev.plane.kubeconfig) {
  const args = [LULL_BIN, "proxy", FUNCTION, "--port", "0", "--kubeconfig", kubeconfig];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), once(child, "exit")]);
  expect(line).toMatch(/^bundle-state http:\/\/127\.0\.0\.1:\d+$/);
  return line.split(" ")[1];
}

/** The kubeconfig of a new account, with `lull-invoker` in these namespaces. */
async function userIn(name: string, namespaces: string[]) {
  await cluster.kubectl(["create", "serviceaccount", name, "-n", "lull-system"]);
  const binding = ["create", "rolebinding", name, "--clusterrole=lull-invoker", `--serviceaccount=lull-system:${name}`];
  for (const namespace of namespaces) await cluster.kubectl([...binding, "-n", namespace]);
  return cluster.dev.plane.kubeconfigFor(name, `${name}.kubeconfig`);
}

async function publishUrl(url: string) {
  const set = (url: string) => cluster.patch(KnativeService, inSystem(FUNCTION), { status: { url } }, "status");
  await set(url);
  onTestFinished(async () => void (await set(cluster.dev.serving.get(FUNCTION).url)));
}

describe("lull proxy", () => {
  it("adds a token, for a user who has only lull-invoker", async () => {
    const bundle = await aBundle("shop");
    const path = "/reconcile/resourcebundlestates/default/shop";
    expect((await cluster.fetch(FUNCTION, path, { method: "POST" })).status).toBe(401);

    const url = await startProxy(await userIn("invoker", ["lull-system"]));
    const answer = await fetch(`${url}${path}`, { method: "POST" });
    expect(await answer.json()).toMatchObject({ root: "ResourceBundleState/default/shop", outcome: "done" });
    expect(await bundle.ready()).toBeDefined();

    const own = await fetch(`${url}${path}`, { method: "POST", headers: { authorization: "Bearer wrong" } });
    expect(own.status).toBe(401);
  });

  it("uses an account that can do nothing in the API server", async () => {
    const as = "--as=system:serviceaccount:lull-system:lull-proxy";
    await expect(cluster.kubectl(["get", Bundle.plural, as])).rejects.toThrow("forbidden");
    await expect(cluster.kubectl(["create", "token", "lull-proxy", "-n", "lull-system", as])).rejects.toThrow(
      "forbidden",
    );
  });

  it("serves no web page", async () => {
    const url = `${await startProxy()}/health/liveness`;
    const statusWith = async (headers) => (await once(get(url, { headers }), "response"))[0].resume().statusCode;
    expect(await statusWith({})).toBe(200);
    expect(await statusWith({ origin: "https://example.com" })).toBe(403);
    expect(await statusWith({ host: "example.com" })).toBe(403);
  });

  it("port-forwards to the activator for a cluster-local address, unless told to go direct", async () => {
    const { port } = new URL(cluster.dev.serving.get(FUNCTION).url);
    await publishUrl(`http://localhost:${port}`);
    expect(afterContext((await run("sweep", FUNCTION)).stderr)).toBe(
      "lull: no activator pod is ready in knative-serving\n",
    );
    expect((await run("sweep", FUNCTION, "--direct")).code).toBe(0);

    await aBundle("far");
    const kubelet = await activatorPod(cluster, Number(port));
    await publishUrl("http://bundle-state.lull-system.svc.cluster.local");
    const url = await startProxy(await userIn("remote", ["lull-system", "knative-serving"]));
    const answer = await fetch(`${url}/reconcile/resourcebundlestates/default/far`, { method: "POST" });

    expect(await answer.json()).toMatchObject({ outcome: "done" });
    expect(kubelet.paths).toContain("/portForward/knative-serving/activator-1?port=8012");
    expect(kubelet.sent).toContain("host: bundle-state.lull-system.svc.cluster.local\r\n");
    expect(kubelet.sent).toContain("knative-serving-namespace: lull-system\r\n");
    expect(kubelet.sent).toContain("knative-serving-revision: bundle-state-00001\r\n");
    expect((await run("sweep", FUNCTION)).code).toBe(0);
  });
});

describe("lull reconcile", () => {
  it("runs a pass in the function, and prints its outcome", async () => {
    await aBundle("one");
    const first = await run("reconcile", "ResourceBundleState/one");
    expect(first.stdout).toMatch(/^ResourceBundleState\/default\/one: done, 1 change\n +status .*: done\nReady=/);
    expect(first.code).toBe(0);
    expect(cluster.passes("ResourceBundleState/default/one")).not.toEqual([]);

    const second = await run("reconcile", "resourcebundlestates/one", "-n", "default", "-o", "json");
    expect(JSON.parse(second.stdout)).toMatchObject({ outcome: "done", changes: 0, writes: [] });
  });

  it("runs it here with --local, while the function has no address", async () => {
    const bundle = await aBundle("here");
    await publishUrl("");
    expect((await run("reconcile", "ResourceBundleState/here")).stderr).toMatch("no revision that is ready");
    expect(await bundle.ready()).toBeUndefined();

    const { stdout } = await run("reconcile", "ResourceBundleState/here", "--local", "-o", "json");
    expect(JSON.parse(stdout)).toMatchObject({ outcome: "done", changes: 1 });
    expect(await bundle.ready()).toBeDefined();
  });
});

describe("lull sweep", () => {
  it("runs every root, and renews the Lease", async () => {
    const bundles = [await aBundle("a"), await aBundle("b")];
    const lease = () => cluster.get(Lease, inSystem(`lull-${FUNCTION}`));
    const before = await lease();
    const { code, stdout, stderr } = await run("sweep");

    expect(stderr).toMatch(/^context ".+", server https:\S+\nbundle-state: swept 2 of 2 roots\n$/);
    expect(stdout).toMatch(/^FUNCTION +ROOTS +CHANGES +DEFERRED +FAILED\nbundle-state +2 +2 +0 +0\n$/);
    expect(code).toBe(0);
    for (const bundle of bundles) expect(await bundle.ready()).toBeDefined();
    expect((await lease()).spec.renewTime).not.toBe(before.spec.renewTime);
  });

  it("with --wait, names each root that fails and why", async () => {
    await aBundle("good");
    await aBundle("bad");
    cluster.proxy.intercept(async ({ path }, forward) =>
      path.endsWith("/bad") ? failure(500, "etcd is unwell") : forward(),
    );
    const { code, stdout, stderr } = await run("sweep", FUNCTION, "--wait", "-o", "json");

    expect(stderr).toContain("bundle-state: waited for 2 of 2\n");
    expect(JSON.parse(stdout)).toMatchObject([
      {
        roots: 2,
        failed: 1,
        errors: [{ root: "ResourceBundleState/default/bad", error: expect.stringMatching("etcd is unwell") }],
      },
    ]);
    expect(code).toBe(1);
  });
});

describe("a mistake gives one line that names its cause", () => {
  async function expectRefusal(args: string[], cause: string) {
    const { code, stdout, stderr } = await run(...args);
    expect(afterContext(stderr)).toMatch(/^lull: .*\n$/);
    expect(stderr).toContain(cause);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  }

  it.each([
    ["proxy nothing", 'there is no function "nothing"'],
    ["proxy sites", "sites is not installed"],
    ["proxy bundle-state --port 99999", "--port: "],
    ["reconcile pod/x", "no kind that lull reconciles"],
    ["reconcile ResourceBundleState/absent", "ResourceBundleState/default/absent does not exist"],
    ["reconcile ResourceBundleState/absent --local", "does not exist"],
    ["sweep --context other", 'no context "other"'],
    ["doctor --timeout soon", "--timeout: "],
  ])("%s", (command, cause) => expectRefusal(command.split(" "), cause));

  it("a user without the role", async () => {
    await expectRefusal(["proxy", FUNCTION, "--kubeconfig", await userIn("nobody", [])], "serviceaccounts/token");
  });

  it("a cluster that is down", async () => {
    const server = `https://127.0.0.1:${await freePort()}`;
    const file = writeKubeconfig(`${scratchFolder()}/kubeconfig`, server, cluster.dev.plane.credentials.certFile, "x");
    for (const command of ["doctor", "sweep"]) await expectRefusal([command, "--kubeconfig", file], "ECONNREFUSED");
  });
});
