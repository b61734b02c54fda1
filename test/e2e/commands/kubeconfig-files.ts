import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { toYaml } from "../../../cli/yaml.ts";

/** Hides this machine's own cluster, pod and proxies from a program under test. */
export const NO_CLUSTER = Object.fromEntries(
  ["KUBECONFIG", "KUBERNETES_SERVICE_HOST", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [
    [name, ""],
    [name.toLowerCase(), ""],
  ]),
);

/** A kubeconfig with one cluster, user and context, which all have this name. */
export function aKubeconfig(name: string, { cluster = {}, user = {}, context = {}, top = {} } = {}) {
  return toYaml([
    {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name, cluster: { server: `https://${name}.invalid`, ...cluster } }],
      users: [{ name, user }],
      contexts: [{ name, context: { cluster: name, user: name, ...context } }],
      "current-context": name,
      ...top,
    },
  ]);
}

/** Each file is executable, since some are credential plugins. */
export function writeFiles(dir: string, files: Record<string, string | Buffer>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content, { mode: 0o700 });
  }
}
