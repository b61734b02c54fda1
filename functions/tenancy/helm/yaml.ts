import { randomUUID } from "node:crypto";
import { util } from "lull";
import { MAX_TENANCY_MIB, memoryOf } from "../budget.ts";
import { OverLimit, runHelm } from "./run.ts";

/* Helm reads all of a chart's YAML, so that it means what it means to Go's parser, and counts against helm's limits. */

export type Parsed = { is: "parsed"; value: Record<string, unknown> } | { is: "malformed"; why: string };

export const MAX_DOCUMENTS = 10_000;
/** Helm takes many times the size of its input in memory, so it reads a large render in parts. */
const PART_LENGTH = 2_000_000;

/** This prints each document as a comment, which helm passes on as it is. */
const PRINTER = `{{ range splitList .Values.separator .Values.text }}
#={{ fromYaml . | toJson | b64enc }}
{{- end }}`;

/** Splits a file of several documents, as helm does for values and CRDs. */
export function documentsIn(text: string): string[] {
  const ended = text.endsWith("\n") ? text : `${text}\n`;
  return ended.replace(/^\uFEFF/, "").split(/^---(?=\s|$)/m, MAX_DOCUMENTS + 1);
}

/** Parses documents that each hold a map or nothing. */
export async function readYaml(documents: string[], signal: AbortSignal): Promise<Parsed[]> {
  if (documents.length === 0) return [];
  if (documents.length > MAX_DOCUMENTS) throw new OverLimit(`there are over ${MAX_DOCUMENTS} YAML documents`);
  const parsed: Parsed[] = [];
  let bytes = 0;
  for (const part of inParts(documents)) {
    const printed = await asJson(part, signal);
    bytes += util.sumOf(printed, memoryOf);
    if (bytes > MAX_TENANCY_MIB * 2 ** 20)
      throw new OverLimit(`the YAML would take over ${MAX_TENANCY_MIB} MiB of memory`);
    parsed.push(...printed.map((json) => parsedOf(util.jsonIn(String(json)))));
  }
  return parsed;
}

function* inParts(documents: string[]): Generator<string[]> {
  let [part, length]: [string[], number] = [[], 0];
  for (const document of documents) {
    if (part.length > 0 && length + document.length > PART_LENGTH) {
      yield part;
      [part, length] = [[], 0];
    }
    part.push(document);
    length += document.length;
  }
  yield part;
}

async function asJson(documents: string[], signal: AbortSignal): Promise<Buffer[]> {
  const separator = randomUUID();
  const files = new Map([
    ["reader/Chart.yaml", "{apiVersion: v2, name: reader, version: 1.0.0}"],
    ["reader/templates/print.yaml", PRINTER],
    ["text", documents.join(separator)],
  ]);
  const args = ["template", "reader", "./reader", `--set-string=separator=${separator}`, "--set-file=text=text"];
  const lines = (await runHelm({ args, files }, signal)).split("\n").filter((line) => line.startsWith("#="));
  return lines.map((line) => Buffer.from(line.slice(2), "base64"));
}

function parsedOf(value: unknown): Parsed {
  if (!util.isRecord(value)) return { is: "parsed", value: {} };
  // This is how `fromYaml` reports a failure.
  const failed = typeof value.Error === "string" && /^error (converting YAML|unmarshaling JSON)/.test(value.Error);
  return failed ? { is: "malformed", why: String(value.Error) } : { is: "parsed", value };
}
