import { readFileSync } from "node:fs";
import https from "node:https";
import { json } from "node:stream/consumers";
import jsonPatch from "fast-json-patch";
import { LOOPBACK, listenOnLoopback } from "../cli/dev/loopback.ts";
import { create } from "../shared/api/writes.ts";
import { ConfigMap, MutatingWebhookConfiguration } from "../shared/kube/kinds.ts";
import { groupOf, type Kind, type Manifest } from "../shared/kube/objects.ts";
import type { TestCluster } from "./cluster.ts";

export interface WebhookRequest {
  uid: string;
  name: string;
  object: Manifest;
  oldObject?: Manifest;
  dryRun?: boolean;
  options?: { fieldManager?: string };
}

let count = 0;

/**
 * Registers a real mutating webhook for creates and updates of some kinds. `mutate` changes the object in place, and may
 * take its time. It resolves once the API server calls the webhook, with a way to remove it.
 */
export async function startWebhook(
  cluster: TestCluster,
  kinds: Kind<unknown>[],
  mutate: (object: Manifest, request: WebhookRequest) => unknown,
): Promise<() => Promise<void>> {
  const { certFile, keyFile } = cluster.dev.plane.credentials;
  const [name, cert] = [`webhook-${++count}.example.com`, readFileSync(certFile)];
  let [isCalled, isOn] = [false, true];
  const server = https.createServer({ cert, key: readFileSync(keyFile) }, async (incoming, response) => {
    // The API server may hang up, and so does the removal of the webhook.
    const { request, ...review } = (await json(incoming).catch(() => ({}))) as { request?: WebhookRequest };
    if (!request) return;
    const object = structuredClone(request.object);
    isCalled = true;
    if (isOn && request.name !== name && kinds.some(({ kind }) => kind === object.kind)) await mutate(object, request);
    const steps = jsonPatch.compare(request.object, JSON.parse(JSON.stringify(object)));
    const patch = steps.length > 0 && {
      patchType: "JSONPatch",
      patch: Buffer.from(JSON.stringify(steps)).toString("base64"),
    };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ ...review, response: { uid: request.uid, allowed: true, ...patch } }));
  });
  const url = `https://${LOOPBACK}:${await listenOnLoopback(server)}/`;
  const rules = [ConfigMap, ...kinds].map((kind) => ({
    apiGroups: [groupOf(kind)],
    apiVersions: ["*"],
    resources: [kind.plural],
    operations: ["CREATE", "UPDATE"],
  }));
  const clientConfig = { url, caBundle: cert.toString("base64") };
  const webhook = {
    name,
    clientConfig,
    rules,
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
    failurePolicy: "Ignore",
  };
  const { apiVersion, kind } = MutatingWebhookConfiguration;
  await cluster.apply([{ apiVersion, kind, metadata: { name }, webhooks: [webhook] }]);
  const probe = create(ConfigMap, { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: "default", name } });
  await cluster.until("the API server to call the webhook", async () => (await cluster.dryRun(probe)) && isCalled);

  return async () => {
    isOn = false;
    await cluster.delete(MutatingWebhookConfiguration, { name });
    server.close().closeAllConnections();
  };
}
