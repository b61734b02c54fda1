import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { connect } from "node:net";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import { LOOPBACK, listenOnLoopback } from "../../../cli/dev/loopback.ts";
import { Node, Pod } from "../../../shared/kube/kinds.ts";
import type { TestCluster } from "../../support/cluster.ts";

/**
 * An activator pod, on a Node whose kubelet can only port-forward, and only to `port` on loopback. It records the
 * paths that the API server asks for, and the bytes that it carries in.
 */
export async function activatorPod(cluster: TestCluster, port: number) {
  const seen = { paths: [] as string[], sent: "" };
  const { certFile, keyFile } = cluster.dev.plane.credentials;
  const server = createServer({ cert: readFileSync(certFile), key: readFileSync(keyFile) });
  new WebSocketServer({ server, handleProtocols: () => "v4.channel.k8s.io" }).on("connection", (socket, request) => {
    seen.paths.push(request.url);
    // The data channel and the error channel each begin with the port's number.
    for (const channel of [0, 1]) socket.send(Buffer.from([channel, 8012 % 256, 8012 >> 8]));
    const pod = connect(port, LOOPBACK);
    pod.on("data", (bytes) => socket.send(Buffer.concat([Buffer.from([0]), bytes])));
    pod.on("close", () => socket.close()).on("error", () => {});
    socket.on("close", () => pod.destroy()).on("error", () => {});
    socket.on("message", (bytes) => {
      seen.sent += bytes.subarray(1);
      pod.write(bytes.subarray(1));
    });
  });
  const Port = await listenOnLoopback(server);
  onTestFinished(() => void server.close());

  const at = { namespace: await cluster.namespace("knative-serving"), name: "activator-1" };
  const spec = { nodeName: "node-1", containers: [{ name: "activator", image: "activator" }] };
  await cluster.apply([
    { apiVersion: "v1", kind: "Node", metadata: { name: "node-1" } },
    { apiVersion: "v1", kind: "Pod", metadata: { ...at, labels: { app: "activator" } }, spec },
  ]);
  const status = {
    addresses: [{ type: "InternalIP", address: LOOPBACK }],
    daemonEndpoints: { kubeletEndpoint: { Port } },
  };
  await cluster.patch(Node, { name: "node-1" }, { status }, "status");
  await cluster.patch(Pod, at, { status: { conditions: [{ type: "Ready", status: "True" }] } }, "status");
  return seen;
}
