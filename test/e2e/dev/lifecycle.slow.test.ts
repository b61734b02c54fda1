import { expect, it } from "vitest";
import { isRunning } from "../../../cli/dev/lock.ts";
import { controlPlanePrograms } from "../../../cli/dev/programs.ts";
import { lull, run, scratchFolder, startDev } from "../../support/lull.ts";

async function kubectl(dev: ReturnType<typeof startDev>, ...args: string[]) {
  const flags = ["--kubeconfig", await dev.kubeconfig(), "--cache-dir", scratchFolder()];
  return run((await controlPlanePrograms()).kubectl, [...flags, ...args]);
}

it("runs two clusters side by side, and resumes one from its folder with fewer parts", {
  timeout: 300_000,
}, async () => {
  const dir = scratchFolder();
  const [kept, other] = [startDev(["--dir", dir]), startDev(["--functions", "bundle-state"])];

  expect((await kubectl(kept, "create", "configmap", "mine")).code).toBe(0);
  expect((await kubectl(other, "get", "configmap", "mine")).stderr).toContain("NotFound");
  expect(await kept.kubeconfig()).toBe(`${dir}/kubeconfig`);
  expect(await lull(["dev", "--dir", dir])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is in use by another lull dev"),
  });

  const children = kept.children();
  expect(await kept.stop("SIGTERM")).toBe(0);
  expect(children.filter(isRunning)).toEqual([]);
  expect(
    (await fetch(`${await other.urlOf("bundle-state")}/reconcile/ResourceBundleState/default/none`, { method: "POST" }))
      .status,
  ).toBe(200);
  await other.stop();

  const resumed = startDev(["--dir", dir, "--no-admission", "--functions", "bundle-state"]);
  expect((await kubectl(resumed, "get", "configmap", "mine")).code).toBe(0);
  expect(
    (await kubectl(resumed, "get", "ksvc,validatingwebhookconfigurations", "-n", "lull-system", "-o", "name")).stdout,
  ).toBe("service.serving.knative.dev/bundle-state\n");
});

it("leaves no child if it is interrupted while it starts", async () => {
  const dev = startDev(["--functions", "bundle-state"]);
  await expect.poll(() => dev.children().length).toBeGreaterThanOrEqual(2);
  const children = dev.children();

  expect(await dev.stop()).toBe(0);
  expect(children.filter(isRunning)).toEqual([]);
});

it("says what to install if it finds neither the programs nor an installer, and may not download", async () => {
  const empty = scratchFolder();
  const { code, stderr } = await lull(["dev"], {
    env: { PATH: empty, XDG_CACHE_HOME: empty, KUBEBUILDER_ASSETS: empty, LULL_DOWNLOAD_MIRROR: "off" },
  });

  expect(code).toBe(1);
  expect(stderr).toMatch(/^lull: etcd is not in KUBEBUILDER_ASSETS or on the PATH\. Install micromamba.*\n$/);
});

it.each([
  { args: ["dev", "--idle", "soon"], cause: '--idle: "soon" is not a duration' },
  { args: ["dev", "--sweep", "90s"], cause: '--sweep: "90s" is not 1 to 59 seconds' },
  { args: ["dev", "--functions", "nope"], cause: 'there is no function "nope"' },
  {
    args: ["dev"],
    env: { BUNDLE_CSR_NAMESPACES: "a b" },
    cause: 'BUNDLE_CSR_NAMESPACES: "a b" is not a namespace name',
  },
  { args: ["serve", "../cli"], cause: 'there is no function "../cli"' },
  { args: ["serve", "bundle-state"], env: { PORT: "http" }, cause: 'PORT: "http" is not a whole number' },
  { args: ["manifests", "--set", "NOPE=1"], cause: 'there is no setting "NOPE"' },
])("refuses $args in one line: $cause", async ({ args, env, cause }) => {
  const { code, stderr } = await lull(args, { env: { HOST: "127.0.0.1", ...env } });

  expect(code).toBe(1);
  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringContaining(cause)]);
});
