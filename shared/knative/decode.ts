import type { IncomingHttpHeaders } from "node:http";
import { CloudEvent, ValidationError } from "cloudevents";
import { BadRequest, messageOf } from "../util/errors.ts";
import { parseJson } from "../util/json.ts";
import { clip } from "../util/text.ts";
import { isRecord } from "../util/values.ts";

export interface ReceivedEvent {
  id: string;
  type: string;
  /** Every context attribute, extensions included. */
  attributes: Record<string, unknown>;
  data: unknown;
}

const REQUIRED = ["specversion", "id", "source", "type"];

/** Reads a CloudEvent 1.0 with JSON data, in binary or structured mode. */
export function decodeEvent(headers: IncomingHttpHeaders, body: Buffer | undefined): ReceivedEvent {
  const contentType = headers["content-type"]?.toLowerCase() ?? "";
  if (contentType.startsWith("application/cloudevents-batch"))
    throw new BadRequest("batched CloudEvents are not accepted");
  const structured = contentType.startsWith("application/cloudevents");
  const { data, ...attributes } = structured ? fromDocument(body) : fromHeaders(headers, body);

  // The SDK would make up a missing id or version.
  for (const name of REQUIRED) {
    if (!attributes[name])
      throw new BadRequest(`not a CloudEvent: ${structured ? `"${name}"` : `the header ce-${name}`} is missing`);
  }
  if (attributes.specversion !== "1.0") throw new BadRequest("not a CloudEvent 1.0: specversion must be 1.0");
  try {
    const { id, type } = new CloudEvent(attributes, true);
    return { id: clip(id, 128), type, attributes, data };
  } catch (error) {
    const [problem] = error instanceof ValidationError ? (error.errors ?? []) : [];
    const cause =
      typeof problem === "object" && problem.instancePath
        ? `${problem.instancePath.slice(1)} ${problem.message}`
        : messageOf(error);
    throw new BadRequest(`not a valid CloudEvent: ${cause.split("\n")[0]}`);
  }
}

function fromHeaders(headers: IncomingHttpHeaders, body: Buffer | undefined): Record<string, unknown> {
  const attributes = Object.entries(headers).flatMap(([name, value]) =>
    name.startsWith("ce-") ? [[name.slice(3), value]] : [],
  );
  return { ...Object.fromEntries(attributes), data: body?.length ? parseJson(body, "the event's data") : undefined };
}

function fromDocument(body: Buffer | undefined): Record<string, unknown> {
  const document = parseJson(body, "the event");
  if (!isRecord(document)) throw new BadRequest("not a CloudEvent: the body is not a JSON object");
  const { data_base64: encoded, ...event } = document;
  return typeof encoded === "string"
    ? { ...event, data: parseJson(Buffer.from(encoded, "base64"), "the event's data") }
    : event;
}
