import { join } from "node:path";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { afterEach, expect, it, vi } from "vitest";
import { accessOf } from "./config.ts";

afterEach(() => vi.unstubAllEnvs());

function configWith(currentContext: string) {
  const config = new KubeConfig();
  config.loadFromOptions({ clusters: [], users: [], contexts: [], currentContext });
  return config;
}

it("names the chosen kubeconfig by its whole path, and the context in use", () => {
  vi.stubEnv("KUBECONFIG", "/other");

  expect(accessOf(configWith("live"), { kubeconfig: "mine" })).toEqual({
    kubeconfig: join(process.cwd(), "mine"),
    context: "live",
  });
  expect(accessOf(configWith("live"), {})).toEqual({ kubeconfig: "/other", context: "live" });
});

it("names a pod's ServiceAccount by its files", () => {
  vi.stubEnv("KUBERNETES_SERVICE_HOST", "127.0.0.1");
  vi.stubEnv("KUBERNETES_SERVICE_PORT", "6443");
  const config = new KubeConfig();
  config.loadFromCluster("/pod");

  expect(accessOf(config, {})).toEqual({
    server: "https://127.0.0.1:6443",
    caFile: expect.stringMatching(/^\/pod\/.*ca\.crt$/),
    tokenFile: expect.stringMatching(/^\/pod\/.*token$/),
  });
});
