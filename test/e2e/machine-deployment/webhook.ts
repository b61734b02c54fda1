import { readFileSync } from "node:fs";
import https from "node:https";
import { json } from "node:stream/consumers";
import { LOOPBACK, listenOnLoopback } from "../../../cli/dev/loopback.ts";
import { API_VERSION, Machine } from "../../../functions/machine-deployment/api.ts";
import type { TestCluster } from "../../support/cluster.ts";

/** Registers a mutating webhook that changes the label `pool` of each new Machine. Resolves with how to remove it. */
export async function relabelOnCreate(cluster: TestCluster, from: string, to: string) {
  const { certFile, keyFile } = cluster.dev.plane.credentials;
  const cert = readFileSync(certFile);
  const patch = btoa(JSON.stringify([{ op: "replace", path: "/metadata/labels/pool", value: to }]));
  const server = https.createServer({ cert, key: readFileSync(keyFile) }, async (request, response) => {
    const { apiVersion, kind, request: review } = await json(request).catch(() => ({}));
    if (!review) return;
    const answer = { uid: review.uid, allowed: true, patchType: "JSONPatch", patch };
    response.setHeader("content-type", "application/json").end(JSON.stringify({ apiVersion, kind, response: answer }));
  });
  const port = await listenOnLoopback(server);
  const webhook = {
    name: "relabel.example.com",
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    clientConfig: { url: `https://${LOOPBACK}:${port}/`, caBundle: cert.toString("base64") },
    objectSelector: { matchLabels: { pool: from } },
    rules: [{ apiGroups: ["cluster.k8s.io"], apiVersions: ["*"], operations: ["CREATE"], resources: [Machine.plural] }],
  };
  const kind = "MutatingWebhookConfiguration";
  await cluster.apply([
    { apiVersion: "admissionregistration.k8s.io/v1", kind, metadata: { name: from }, webhooks: [webhook] },
  ]);

  const metadata = { name: "probe", labels: { pool: from } };
  const probe = { apiVersion: API_VERSION, kind: Machine.kind, metadata, spec: { metadata: {} } };
  const labelOfProbe = () =>
    cluster.kubectl(
      ["create", "--dry-run=server", "-o", "jsonpath={.metadata.labels.pool}", "-f", "-"],
      JSON.stringify(probe),
    );
  await cluster.until("the webhook to work", async () => (await labelOfProbe()) === to);
  return async () => {
    await cluster.kubectl(["delete", kind, from]);
    await cluster.until("the webhook to go", async () => (await labelOfProbe()) === from);
    server.close().closeAllConnections();
  };
}
