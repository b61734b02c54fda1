import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { accessOf } from "./access.ts";
import { ClusterConfig, loadKubeConfig } from "./config.ts";
import { chooseTarget } from "./target.ts";

/* What kubectl can be compared with is in test/e2e/commands/kubeconfig*.test.ts. */

let dir: string;

beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), "lull-test-"));
  writeFileSync(join(dir, "token"), "x");
  writeFileSync(join(dir, "namespace"), "own\n");
  const env = { HOME: dir, KUBECONFIG: "", KUBERNETES_SERVICE_HOST: "::1", KUBERNETES_SERVICE_PORT: "6443" };
  for (const [name, value] of Object.entries({ ...env, POD_NAMESPACE: "" })) vi.stubEnv(name, value);
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(dir, { recursive: true });
});

function aFile({ file = "config", server = "https://live.invalid", user = {} } = {}) {
  const name = "live";
  const config = {
    clusters: [{ name, cluster: { server } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
  writeFileSync(join(dir, file), JSON.stringify(config));
  return join(dir, file);
}

it("names the chosen kubeconfig by its whole path, and the context in use", () => {
  const [mine, other] = [aFile(), aFile({ file: "other" })];
  vi.stubEnv("KUBECONFIG", other);

  expect(accessOf(chooseTarget({ kubeconfig: relative(".", mine) }))).toEqual({ kubeconfig: mine, context: "live" });
  expect(accessOf(chooseTarget({}))).toEqual({ kubeconfig: other, context: "live" });
});

it.each([{ user: { token: "x", as: "ann" } }, { file: "a:b", user: { token: "x" } }])(
  "hands over %j as a private copy that impersonates nobody",
  (file) => {
    const { kubeconfig } = accessOf(chooseTarget({ kubeconfig: aFile(file) }));

    expect(statSync(kubeconfig).mode & 0o777).toBe(0o600);
    expect(chooseTarget({ kubeconfig, context: "live" }).user).toEqual({ token: "x" });
  },
);

it("takes a pod's ServiceAccount where no context is chosen, and names it by its files", () => {
  const target = chooseTarget({}, dir);

  expect(target.namespace).toBe("own");
  expect(accessOf(target)).toEqual({
    server: "https://[::1]:6443",
    caFile: join(dir, "ca.crt"),
    tokenFile: join(dir, "token"),
  });
  expect(() => chooseTarget({ context: "live" }, dir)).toThrow("there is no kubeconfig");
});

it("reaches a pod's own API server past HTTPS_PROXY", () => {
  for (const name of ["NO_PROXY", "no_proxy"]) vi.stubEnv(name, "");
  vi.stubEnv("HTTPS_PROXY", "proxy.invalid:3128");
  vi.stubEnv("KUBERNETES_SERVICE_HOST", "api.invalid");

  expect(new ClusterConfig(chooseTarget({}, dir)).proxy).toBeUndefined();
  expect(loadKubeConfig({ kubeconfig: aFile() }).proxy?.host).toBe("proxy.invalid:3128");
});

it("refuses a file that is not UTF-8, and says so", () => {
  const kubeconfig = join(dir, "config");
  writeFileSync(kubeconfig, "\uFEFFcurrent-context: live", "utf16le");

  expect(() => chooseTarget({ kubeconfig })).toThrow(/config: .*utf-8/);
});

it("takes a pod's namespace for a context that has none", () => {
  expect(chooseTarget({ kubeconfig: aFile() }, dir)).toMatchObject({ context: "live", namespace: "own" });
});

it("names a server without its password", () => {
  const config = loadKubeConfig({ kubeconfig: aFile({ server: "https://ann:secret@live.invalid/k8s/" }) });

  expect(config.address).toBe("https://live.invalid/k8s");
});

it("does not follow a context to another server", () => {
  const config = loadKubeConfig({ kubeconfig: aFile() });
  aFile({ server: "https://other.invalid" });

  expect(() => config.renewed()).toThrow("no longer names the server https://live.invalid");
});
