import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import {
  type ConfigMap,
  compareText,
  type Deadline,
  messageOf,
  quote,
  type Setting,
  sha256,
} from "../../../shared/index.ts";
import { ChartMissing, ReleaseError } from "../failure.ts";
import { type Files, runHelm } from "./run.ts";

export const CHART_HOME: Setting<string> = {
  name: "CHART_HOME",
  fallback: "/charts",
  parse: String,
  devPath: "functions/tenancy/examples/charts",
};

/** A chart, ready for helm's working directory. */
export interface Chart {
  /** The directory or archive among `files`. */
  path: string;
  files: Files;
  /** The version that STAND_IN_VERSION replaces in `files`. */
  version?: string;
}

/** A chart that is known by its content. */
export interface LocalChart extends Chart {
  digest: string;
}

/** This replaces a version that helm would refuse. Helm 2 took any text as a version. */
export const STAND_IN_VERSION = "0.0.0-lull";
const HELM_VERSION = /^v?\d+(\.\d+){0,2}(-[\w.-]+)?(\+[\w.-]+)?$/;
const VERSION_LINE = /^version:[ \t]*(["']?)(.+?)\1[ \t]*(#.*)?$/m;
const ARCHIVE = "chart.tgz";
const MAX_CHART_MIB = 16;

export async function directoryChart(home: string, chartName: string): Promise<LocalChart> {
  const files = new Map<string, Uint8Array>();
  let bytes = 0;
  async function gather(path: string): Promise<void> {
    const whole = join(home, chartName, path);
    const found = await stat(whole);
    if (found.isDirectory()) {
      // A mounted ConfigMap has its files a second time, under `..data`.
      for (const name of await readdir(whole)) if (!name.startsWith("..")) await gather(join(path, name));
    } else if (found.isFile()) {
      bytes += found.size;
      if (bytes > MAX_CHART_MIB * 2 ** 20) throw new Error(`it is over ${MAX_CHART_MIB} MiB`);
      files.set(path, await readFile(whole));
    }
  }
  try {
    await gather("");
  } catch (error) {
    const message = `cannot read chart ${chartName} in ${CHART_HOME.name}: ${messageOf(error)}`;
    throw existsSync(join(home, chartName)) ? new ReleaseError("SourceError", message) : new ChartMissing(message);
  }
  return chartOfFiles(files);
}

export function configMapChart({ metadata, data = {}, binaryData = {} }: ConfigMap): LocalChart {
  const keys = new Map<string, Uint8Array>([
    ...Object.entries(data).map(([key, text]) => [key, Buffer.from(text)] as const),
    ...Object.entries(binaryData).map(([key, text]) => [key, Buffer.from(text, "base64")] as const),
  ]);
  const archive = keys.get(ARCHIVE);
  if (archive) return { ...chartOfArchive(archive), digest: sha256(archive) };

  const pathOf = (key: string): string => {
    // In `templates___helpers.tpl`, the third underscore begins the file's name.
    const segments = key.split("__");
    if (segments.every((each) => !["", ".", ".."].includes(each))) return segments.join("/");
    throw new ReleaseError("SourceError", `ConfigMap ${metadata.name}: key ${quote(key)} is no path inside a chart`);
  };
  return chartOfFiles(new Map([...keys].map(([key, content]) => [pathOf(key), content])));
}

export function pullChart(url: string, chartName: string, version: string, deadline: Deadline): Promise<Chart> {
  const { protocol, hostname } = new URL(url);
  // As with docker, a registry on this machine needs no TLS.
  const plain = ["localhost", "127.0.0.1", "[::1]"].includes(hostname) ? ["--plain-http"] : [];
  const where =
    protocol === "oci:" ? [`${url.replace(/\/$/, "")}/${chartName}`, ...plain] : [chartName, `--repo=${url}`];
  const command = {
    args: ["pull", ...where, `--version=${version}`, "--destination=pulled"],
    files: new Map([["pulled/.keep", ""]]),
  };
  return runHelm(command, deadline, async (_, home) => {
    const name = (await readdir(join(home, "pulled"))).find((each) => each !== ".keep") ?? "";
    const path = join(home, "pulled", name);
    if ((await stat(path)).size > MAX_CHART_MIB * 2 ** 20)
      throw new ReleaseError("SourceError", `the archive of ${chartName} ${version} is over ${MAX_CHART_MIB} MiB`);
    return chartOfArchive(await readFile(path));
  });
}

function chartOfArchive(archive: Uint8Array): Chart {
  return { path: `./${ARCHIVE}`, files: new Map([[ARCHIVE, archive]]) };
}

function chartOfFiles(source: Map<string, Uint8Array>): LocalChart {
  const sorted = [...source].sort(([a], [b]) => compareText(a, b));
  const digest = sha256(JSON.stringify(sorted.map(([path, content]) => [path, sha256(content)])));
  const files: Files = new Map(sorted.map(([path, content]) => [`chart/${path}`, content]));
  const description = new TextDecoder().decode(source.get("Chart.yaml"));
  const version = VERSION_LINE.exec(description)?.[2];
  if (version === undefined || HELM_VERSION.test(version)) return { path: "./chart", files, digest };
  files.set("chart/Chart.yaml", description.replace(VERSION_LINE, `version: ${STAND_IN_VERSION}`));
  return { path: "./chart", files, digest, version };
}
