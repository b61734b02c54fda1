import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { util } from "lull";
import type { ConfigMap } from "lull/kinds";
import type { Setting } from "lull/schema";
import { ChartMissing, ReleaseError } from "../failure.ts";
import { filesIn, listFiles, MAX_CHART_MIB, pack, type Tree, unpack, withoutFiles } from "./archive.ts";
import type { Files } from "./run.ts";
import { refersOutside } from "./schemas.ts";
import { withFileNames } from "./short-names.ts";

export const CHART_HOME: Setting<string> = {
  name: "CHART_HOME",
  fallback: "/charts",
  parse: String,
  devPath: "functions/tenancy/examples/charts",
};

/** A chart's archive, or its files by path. */
export type PackedChart = Uint8Array | Map<string, Uint8Array>;

/** A chart that is known by its content. */
export interface LocalChart {
  packed: PackedChart;
  digest: string;
}

/** A chart that helm can safely be given. */
export interface Chart {
  tree: Tree;
  /** Helm gets an archive as an archive, since it applies `.helmignore` only to a folder. */
  isArchive: boolean;
  /** The version that STAND_IN_VERSION replaces in `tree`. */
  version?: string;
  warnings: string[];
}

/** This replaces a version that helm would refuse. Helm 2 took any text as a version. */
export const STAND_IN_VERSION = "0.0.0-lull";
const HELM_VERSION = /^v?\d+(\.\d+){0,2}(-[\w.-]+)?(\+[\w.-]+)?$/;
const VERSION_LINE = /^version:[ \t]*(["']?)(.+?)\1[ \t]*(#.*)?$/m;
const ARCHIVE = "chart.tgz";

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
    const message = `cannot read chart ${chartName} in ${CHART_HOME.name}: ${util.messageOf(error)}`;
    throw existsSync(join(home, chartName)) ? new ReleaseError("SourceError", message) : new ChartMissing(message);
  }
  return chartOfFiles(withFileNames(files));
}

export function configMapChart({ metadata, data = {}, binaryData = {} }: ConfigMap): LocalChart {
  const keys = new Map<string, Uint8Array>([
    ...Object.entries(data).map(([key, text]) => [key, Buffer.from(text)] as const),
    ...Object.entries(binaryData).map(([key, text]) => [key, Buffer.from(text, "base64")] as const),
  ]);
  const archive = keys.get(ARCHIVE);
  if (archive) return { packed: archive, digest: util.sha256(archive) };

  const pathOf = (key: string): string => {
    // In `templates___helpers.tpl`, the third underscore begins the file's name.
    const segments = key.split("__");
    if (segments.every((each) => !["", ".", ".."].includes(each))) return segments.join("/");
    throw new ReleaseError(
      "SourceError",
      `ConfigMap ${metadata.name}: key ${util.quote(key)} is no path inside a chart`,
    );
  };
  return chartOfFiles(new Map([...keys].map(([key, content]) => [pathOf(key), content])));
}

/** Unpacks a chart, and takes out what helm would refuse or must not follow. */
export async function openChart(packed: PackedChart): Promise<Chart> {
  const whole = await unpack(packed);
  const unsafe = listFiles(whole).flatMap((file) => (refersOutside(file) ? [file.path] : []));
  const tree = withoutFiles(whole, ({ path }) => unsafe.includes(path));
  const warnings =
    unsafe.length > 0 ? [`a schema that refers outside itself is not checked: ${util.summarize(unsafe, ", ")}`] : [];
  const chart = { tree, isArchive: !(packed instanceof Map), warnings };

  const file = tree.get("Chart.yaml");
  const description = file instanceof Uint8Array ? new TextDecoder().decode(file) : "";
  const version = VERSION_LINE.exec(description)?.[2];
  // An archive is published for helm, which would refuse such a version too.
  if (chart.isArchive || version === undefined || HELM_VERSION.test(version)) return chart;
  tree.set("Chart.yaml", Buffer.from(description.replace(VERSION_LINE, `version: ${STAND_IN_VERSION}`)));
  return { ...chart, version };
}

/** Gives the files for helm's working directory, and the chart's path among them. */
export async function laidOut({ tree, isArchive }: Chart): Promise<{ path: string; files: Files }> {
  if (isArchive) return { path: `./${ARCHIVE}`, files: new Map([[ARCHIVE, await pack(tree)]]) };
  const files = [...(await filesIn(tree))].map(([path, content]) => [`chart/${path}`, content] as const);
  return { path: "./chart", files: new Map(files) };
}

function chartOfFiles(files: Map<string, Uint8Array>): LocalChart {
  const sorted = [...files].sort(([a], [b]) => util.compareText(a, b));
  const digest = util.sha256(JSON.stringify(sorted.map(([path, content]) => [path, util.sha256(content)])));
  return { packed: new Map(sorted), digest };
}
