import { createHash } from "node:crypto";
import { createServer, type RequestListener } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { onTestFinished } from "vitest";
import { LOOPBACK, listenOnLoopback } from "../../../cli/dev/loopback.ts";

export type Routes = Record<string, string | Buffer | RequestListener>;

export const sha256 = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");

export async function tarball(files: Record<string, string>) {
  const tar = pack();
  const packed = buffer(tar);
  for (const [name, content] of Object.entries(files)) tar.entry({ name }, content);
  tar.finalize();
  return gzipSync(await packed);
}

/** The makers' files, at their paths and with their checksum formats. Each program is a script that says what it is. */
export async function makersFiles(arch: string, kubernetes = "1.34.3") {
  const script = (program: string) => `#!/bin/sh\necho ${program} ${arch}\n`;
  const [etcdFolder, etcdName] = ["/github.com/etcd-io/etcd/releases/download/v3.6.14", `etcd-v3.6.14-linux-${arch}`];
  const etcd = await tarball({ [`${etcdName}/etcdctl`]: script("etcdctl"), [`${etcdName}/etcd`]: script("etcd") });
  const helm = await tarball({ [`linux-${arch}/helm`]: script("helm"), [`linux-${arch}/LICENSE`]: "a licence" });
  const routes: Routes = {
    [`${etcdFolder}/${etcdName}.tar.gz`]: etcd,
    [`${etcdFolder}/SHA256SUMS`]: `${sha256("")}  etcd-v3.6.14-darwin-${arch}.zip\n${sha256(etcd)}  ${etcdName}.tar.gz\n`,
    [`/get.helm.sh/helm-v4.2.0-linux-${arch}.tar.gz`]: helm,
    [`/get.helm.sh/helm-v4.2.0-linux-${arch}.tar.gz.sha256`]: `${sha256(helm)}\n`,
  };
  for (const program of ["kube-apiserver", "kube-controller-manager", "kubectl"]) {
    const path = `/dl.k8s.io/v${kubernetes}/bin/linux/${arch}/${program}`;
    Object.assign(routes, { [path]: script(program), [`${path}.sha256`]: sha256(script(program)) });
  }
  return routes;
}

/** Serves the routes on loopback until the test ends, and records the paths that are asked for. */
export async function serveMirror(routes: Routes, tls?: { key: string; cert: string }) {
  const asked: string[] = [];
  const answer: RequestListener = (request, response) => {
    asked.push(String(request.url));
    const route = routes[String(request.url)];
    if (typeof route === "function") route(request, response);
    else response.writeHead(route ? 200 : 404).end(route);
  };
  const server = tls ? createSecureServer(tls, answer) : createServer(answer);
  const port = await listenOnLoopback(server);
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `${tls ? "https" : "http"}://${LOOPBACK}:${port}`, port, asked };
}
