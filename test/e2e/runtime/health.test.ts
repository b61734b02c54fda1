import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CustomResourceDefinition, conditionOf, crdNameOf } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { findProgram } from "../../../cli/dev/programs.ts";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { aBundle, aConfigMap, SHOP } from "../../../functions/bundle-state/testing/builders.ts";
import { failure } from "../../../testing/proxy.ts";
import { lull, run, scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";

const cluster = useCluster({ functions: "bundle-state" });
const namespace = "default";

describe("helm install --wait=watcher", () => {
  async function install(name: string, objects: object[], timeout: string) {
    const chart = scratchFolder();
    mkdirSync(join(chart, "templates"));
    writeFileSync(join(chart, "Chart.yaml"), `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`);
    writeFileSync(join(chart, "templates/all.yaml"), objects.map((object) => JSON.stringify(object)).join("\n---\n"));
    const flags = ["--kubeconfig", cluster.dev.plane.kubeconfig, "--wait=watcher", "--timeout", timeout];
    return run(await findProgram("helm"), ["install", name, chart, ...flags], { env: { HOME: chart } });
  }

  it("waits for a root that lull has not seen", async () => {
    cluster.dev.broker.transit = () => [];
    const { code, stderr } = await install("unseen", [aBundle("unseen", { matchLabels: SHOP }, { namespace })], "3s");
    expect(stderr).toMatch(/unseen.*InProgress/s);
    expect(code).toBe(1);
  });

  it("ends once the root is Ready", async () => {
    const objects = [aConfigMap("page", { namespace }), aBundle("seen", { matchLabels: SHOP }, { namespace })];
    expect(await install("seen", objects, "60s")).toMatchObject({ code: 0 });
  });

  it("fails on a root that is Stalled, which a good spec ends", async () => {
    const broken = aBundle("stalled", { matchLabels: { "not a key": "x" } }, { namespace });
    const { code, stderr } = await install("stalled", [broken], "10m");
    expect(stderr).toMatch(/stalled.*Failed/s);
    expect(code).toBe(1);

    await cluster.patch(Bundle, broken.metadata, [
      { op: "replace", path: "/spec/selector", value: { matchLabels: SHOP } },
    ]);
    expect(conditionOf(await cluster.waitFor(Bundle, broken.metadata), "Stalled")).toBeUndefined();
  });
});

function throttleOnce(plural: string, caller?: string) {
  const stop = cluster.proxy.intercept(async ({ resource, from }, forward) => {
    if (resource !== plural || from !== (caller ?? from)) return forward();
    stop();
    const answer = failure(429, "Too many requests, please try again later.");
    return { ...answer, headers: { ...answer.headers, "retry-after": "1" } };
  });
}

it("a command waits out a 429 with Retry-After", async () => {
  const { kubeconfig, server } = cluster.dev.plane;
  const proxied = join(scratchFolder(), "kubeconfig");
  writeFileSync(proxied, readFileSync(kubeconfig, "utf8").replace(server, cluster.proxy.urlFor("command", 0)));
  throttleOnce(Bundle.plural, "command");
  expect(await lull(["status", "--kubeconfig", proxied])).toMatchObject({ code: 0 });
  const calls = cluster.proxy.calls.filter(({ from, resource }) => from === "command" && resource === Bundle.plural);
  expect(calls.map(({ status }) => status).slice(0, 2)).toEqual([undefined, 200]);
});

it("a pass waits out a 429 with Retry-After, and repeats no other call", async () => {
  const [bundle] = await cluster.apply([aBundle("throttled", { matchLabels: { app: "none" } }, { namespace })]);
  await cluster.waitFor(Bundle, bundle.metadata, "NoMembers");
  await cluster.settled();
  const callsOfAPass = async () => {
    cluster.proxy.calls = [];
    await cluster.reconcile("bundle-state", "ResourceBundleState/default/throttled");
    return cluster.proxy.calls.filter(({ resource }) => resource !== "triggers").length;
  };
  const usual = await callsOfAPass();
  throttleOnce("pods");
  expect(await callsOfAPass()).toBe(usual + 1);
});

it("fails a pass whose status the CRD prunes, and names the CRD", async () => {
  const path = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/resourceCount";
  await cluster.patch(CustomResourceDefinition, { name: crdNameOf(Bundle) }, [{ op: "remove", path }]);
  await cluster.apply([aConfigMap("member", { namespace }), aBundle("pruned", { matchLabels: SHOP }, { namespace })]);
  await expect
    .poll(() => cluster.reconcile("bundle-state", "ResourceBundleState/default/pruned").catch(String))
    .toMatch(/status.resourceCount: the CRD resourcebundlestates.k8splugin.io/);
});
