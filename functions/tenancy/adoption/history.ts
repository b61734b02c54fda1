import { gunzipSync } from "node:zlib";
import { type Reader, util } from "lull";
import { metadataOf, type Obj, Secret } from "lull/kinds";
import { MAX_TENANCY_MIB, memoryOf } from "../budget.ts";
import { ReleaseError } from "../failure.ts";
import type { Document } from "../helm/manifests.ts";
import type { Values } from "../helm/values.ts";
import { documentsIn } from "../helm/yaml.ts";

/* Helm keeps each revision of a release in a Secret of its own, in the release's namespace. */

export interface HelmName {
  namespace: string;
  releaseName: string;
}

/** One revision, as Helm has stored it. */
export interface HelmRevision {
  /** The content of Chart.yaml. */
  description: Values;
  /** The chart's templates and other files, without its subcharts. */
  files: Map<string, Uint8Array>;
  defaults: Values;
  /** The values that the user gave. */
  values: Values;
  /** The manifest, which has no hooks. */
  documents: Document[];
}

const MAX_BYTES = MAX_TENANCY_MIB * 2 ** 20;

/** Lists the metadata of a release's Secrets, oldest first. A release that was uninstalled has none. */
export async function listHistory({ namespace, releaseName }: HelmName, applier: Reader): Promise<Obj[]> {
  const labels = { matchLabels: { owner: "helm", name: releaseName } };
  const found = await applier.list(metadataOf(Secret), { namespace, labels });
  const history = found
    .filter((each) => each.metadata.name === `sh.helm.release.v1.${releaseName}.v${revisionOf(each)}`)
    .sort((a, b) => revisionOf(a) - revisionOf(b));
  return statusOf(history.at(-1)) === "uninstalled" ? [] : history;
}

export function revisionOf({ metadata }: Obj): number {
  return Number.parseInt(metadata.labels?.version ?? "", 10) || 0;
}

export function statusOf(secret: Obj | undefined): string | undefined {
  return secret?.metadata.labels?.status;
}

export function decodeRevision({ metadata, data = {} }: Secret): HelmRevision {
  const { chart, config, manifest = "" } = unpacked(data.release ?? "");
  if (!util.isRecord(chart) || typeof manifest !== "string")
    throw new ReleaseError(
      "SourceError",
      `Secret ${metadata.name} is no readable record of Helm's, or unpacks to over ${MAX_TENANCY_MIB} MiB`,
    );
  const files = [...recordsIn(chart.templates), ...recordsIn(chart.files)];
  return {
    description: mapIn(chart.metadata),
    files: new Map(files.map((file) => [String(file.name), Buffer.from(String(file.data ?? ""), "base64")])),
    defaults: mapIn(chart.values),
    values: mapIn(config),
    // A post-renderer may have dropped the comments that name the templates.
    documents: documentsIn(manifest).map((text) => ({
      source: /^# Source: (.*)/m.exec(text)?.[1] ?? metadata.name,
      text,
    })),
  };
}

/** Helm encodes the compressed JSON as base64, and the Secret does so again. */
function unpacked(encoded: string): Values {
  try {
    const packed = Buffer.from(Buffer.from(encoded, "base64").toString(), "base64");
    const json = gunzipSync(packed, { maxOutputLength: MAX_BYTES });
    return memoryOf(json) > MAX_BYTES ? {} : mapIn(JSON.parse(json.toString()));
  } catch {
    return {};
  }
}

function mapIn(value: unknown): Values {
  return util.isRecord(value) ? value : {};
}

function recordsIn(value: unknown): Values[] {
  return Array.isArray(value) ? value.filter(util.isRecord) : [];
}
