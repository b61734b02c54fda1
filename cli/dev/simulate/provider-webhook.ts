import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { Machine, MachineDeployment } from "../../../functions/machine-deployment/api.ts";
import type { PatchStep } from "../../../shared/api/writes.ts";
import { MutatingWebhookConfiguration } from "../../../shared/kube/kinds.ts";
import { sameKind } from "../../../shared/kube/objects.ts";
import { type AdmissionRequest, parseAdmissionRequest } from "../../../shared/server/admission/review.ts";
import { manifest, resourceRule } from "../../manifests/manifest.ts";
import type { DevContext } from "../cluster.ts";
import { LOOPBACK, listenOnLoopback } from "../loopback.ts";

const NAME = "simulated-provider.lull.dev";

/** Registers a mutating webhook that has the two awkward habits of Kubermatic's. */
export async function startProviderWebhook({ plane, applier, signal }: DevContext): Promise<void> {
  const [cert, key] = [readFileSync(plane.credentials.certFile), readFileSync(plane.credentials.keyFile)];
  const server = createServer({ cert, key }, async (incoming, response) => {
    try {
      const request = parseAdmissionRequest(await json(incoming));
      const patch = Buffer.from(JSON.stringify(stepsFor(request))).toString("base64");
      const answer = { uid: request.uid, allowed: true, patchType: "JSONPatch", patch };
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", response: answer }));
    } catch {
      response.writeHead(400).end();
    }
  });
  const url = `https://${LOOPBACK}:${await listenOnLoopback(server)}/`;
  signal.addEventListener("abort", () => server.close().closeAllConnections());
  const webhook = {
    name: NAME,
    admissionReviewVersions: ["v1"],
    clientConfig: { url, caBundle: cert.toString("base64") },
    rules: [resourceRule(Machine, ["CREATE"]), resourceRule(MachineDeployment, ["CREATE", "UPDATE"])],
    // A later run in the same folder may have no provider.
    failurePolicy: "Ignore",
    sideEffects: "None",
  };
  await applier.apply([manifest(MutatingWebhookConfiguration, { name: NAME }, { webhooks: [webhook] })]);
}

function stepsFor({ object }: AdmissionRequest): PatchStep[] {
  if (!object) return [];
  if (sameKind(object, MachineDeployment)) {
    // Kubermatic's Go types lack this field.
    const hasPolicy = (object as MachineDeployment).spec?.strategy?.rollingUpdate?.deletePolicy !== undefined;
    return hasPolicy ? [{ op: "remove", path: "/spec/strategy/rollingUpdate/deletePolicy" }] : [];
  }
  // The API server refuses the Machine if this step finds no `spec.metadata`.
  const { spec, metadata } = object as { spec?: { metadata?: { name?: string } } } & typeof object;
  return spec?.metadata?.name ? [] : [{ op: "add", path: "/spec/metadata/name", value: metadata.name ?? "" }];
}
