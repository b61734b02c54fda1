import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, delimiter, join } from "node:path";
import { promisify } from "node:util";
import { Child } from "../../../cli/dev/child.ts";
import { LOOPBACK, listenOnLoopback } from "../../../cli/dev/loopback.ts";
import type { TestCluster } from "../../support/cluster.ts";

export const hasRegistry = (process.env.PATH ?? "")
  .split(delimiter)
  .some((folder) => existsSync(join(folder, "docker-registry")));

/** Runs helm as the administrator, in `folder`, which is its home too. */
export async function helmIn(cluster: TestCluster, folder: string, ...args: string[]) {
  const { programs, kubeconfig } = cluster.dev.plane;
  const env = { HOME: folder, KUBECONFIG: kubeconfig };
  return (await promisify(execFile)(programs.helm, args, { cwd: folder, env })).stdout;
}

/** A Helm repository: the files of `folder`, under any path. */
export async function serveRepository(folder: string) {
  const requests: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    const file = join(folder, basename(url));
    if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  const url = `http://${LOOPBACK}:${await listenOnLoopback(server)}`;
  return { url, requests, stop: () => server.close().closeAllConnections() };
}

export async function startRegistry(cluster: TestCluster, folder: string, port: number) {
  const config = join(folder, "registry.yaml");
  const storage = { filesystem: { rootdirectory: join(folder, "registry") } };
  writeFileSync(config, JSON.stringify({ version: 0.1, storage, http: { addr: `${LOOPBACK}:${port}` } }));
  const child = new Child("docker-registry", ["serve", config], {
    log: join(folder, "registry.log"),
    env: { PATH: process.env.PATH },
  });
  await cluster.until("the registry", async () => (await fetch(`http://${LOOPBACK}:${port}/v2/`)).ok);
  return child;
}
