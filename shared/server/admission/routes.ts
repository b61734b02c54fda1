import { pipeline } from "node:stream/promises";
import type { Express, Request } from "express";
import type { FunctionDef } from "../../api/define.ts";
import { type Client, contextOf } from "../../reconcile/client.ts";
import { BadRequest, messageOf } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { quote } from "../../util/text.ts";
import type { Authorize } from "../auth.ts";
import { readBody } from "../body.ts";
import { convertAll, reviewText } from "./convert.ts";
import { type AdmissionRequest, isFor, parseAdmissionRequest, review } from "./review.ts";
import { convertedApis, type Webhook, webhooksOf } from "./webhooks.ts";

/** A review holds an object of up to 3 MiB twice over. */
const MAX_REVIEW_MIB = 7;
/** The API server converts a whole list in one request. */
const MAX_CONVERSION_MIB = 16;
export const WEBHOOK_TIMEOUT_SECONDS = 10;

export interface AdmissionOptions {
  /** Checks the caller, where that is a person. */
  authenticate?(request: Request): Promise<Authorize>;
  onAllowed?(hook: Webhook, request: AdmissionRequest): void;
}

/** `/admission` runs every rule. The API server calls each webhook at `/admission/PHASE/NAME`. */
export function mountAdmissionRoutes(
  app: Express,
  client: Client,
  functions: FunctionDef[],
  { authenticate, onAllowed }: AdmissionOptions,
): void {
  const all = webhooksOf(functions);
  const apis = convertedApis(functions);

  app.post("/admission{/:phase/:name}", async (request, response) => {
    const authorize = await authenticate?.(request);
    const { phase, name } = request.params;
    const chosen = name === undefined ? all : all.filter((hook) => hook.phase === phase && hook.name === name);
    if (name !== undefined && chosen.length === 0)
      throw new BadRequest(`there is no webhook ${quote(request.path)}`, 404);
    const body = await readBody(request, response, MAX_REVIEW_MIB);
    const asked = parseAdmissionRequest(parseJson(body, "the AdmissionReview"));
    const hooks = chosen.filter((hook) => isFor(hook, asked));
    // A rule reads around the object itself, so that is the namespace that counts.
    const { namespace } = (asked.object ?? asked.oldObject)?.metadata ?? {};
    for (const { kind } of hooks)
      await authorize?.({ verb: "update", kind, namespace: kind.namespaced ? namespace : undefined });

    const read = client.read.until(AbortSignal.timeout(WEBHOOK_TIMEOUT_SECONDS * 1000));
    const answer = await review(hooks, asked, contextOf({ ...client, read }));
    if (answer.allowed) for (const hook of hooks) onAllowed?.(hook, asked);
    response.json({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", response: answer });
  });

  // It shows only what it was sent, so it needs no token.
  if (apis.length === 0) return;
  app.post("/convert", async (request, response) => {
    const body = await readBody(request, response, MAX_CONVERSION_MIB);
    const answer = convertAll(apis, parseJson(body, "the ConversionReview"));
    // The connection is closed after a failure, so there is nobody to answer.
    await pipeline(reviewText(answer), response.type("json")).catch((error) =>
      client.log.warn({ error: messageOf(error) }, "could not send a conversion"),
    );
  });
}
