import { posix } from "node:path";
import { CHART_HOME } from "../../functions/tenancy/helm/charts.ts";
import type { FunctionDef } from "../../shared/api/define.ts";
import { isDnsSubdomain } from "../../shared/kube/names.ts";
import { compareText, quote } from "../../shared/util/text.ts";
import { sha256 } from "../../shared/util/values.ts";
import type { Mounts } from "./environment.ts";
import { type InstallOptions, settingIn } from "./options.ts";

/** A ConfigMap in `lull-system` whose keys are the files of a chart, or of one of its folders. */
export interface ChartMount {
  /** The path below CHART_HOME, such as `shop` or `shop/templates`. */
  folder: string;
  configMap: string;
}

const FOLDER = /^\w[\w.-]*(\/\w[\w.-]*)*$/;

/** helm works in a temporary folder. It is on disk, because one in memory would count against the container's limit. */
const TEMPORARY_FOLDER: Mounts = {
  volumes: [{ name: "tmp", emptyDir: { sizeLimit: "1Gi" } }],
  volumeMounts: [{ name: "tmp", mountPath: "/tmp" }],
};

export function readsCharts({ settings = [] }: FunctionDef): boolean {
  return settings.includes(CHART_HOME);
}

/** Gives the name of the chart that a folder belongs to. */
export function chartOf(folder: string): string {
  return folder.split("/")[0] ?? "";
}

export function isChartFolder(folder: string): boolean {
  return FOLDER.test(folder);
}

/** Lists what is wrong with the install's mounts. */
export function mistakesInMounts(options: InstallOptions): string[] {
  const { chartMounts, functions } = options;
  if (chartMounts.length === 0) return [];
  const folders = chartMounts.map(({ folder }) => folder);
  const home = settingIn(options, CHART_HOME);
  return [
    !functions.some(readsCharts) && "only tenancy reads charts, and it is not a function of this install",
    !posix.isAbsolute(home) && `${CHART_HOME.name} must be an absolute path, not ${quote(home)}`,
    ...chartMounts.flatMap(({ folder, configMap }, i) => [
      !isChartFolder(folder) && `${quote(folder)} is not a chart's name, or NAME/FOLDER`,
      !isDnsSubdomain(configMap) && `${quote(configMap)} is not a ConfigMap's name`,
      folders.indexOf(folder) < i && `${quote(folder)} is given twice`,
      !folders.includes(chartOf(folder)) && `${quote(folder)} needs a mount of ${quote(chartOf(folder))} too`,
    ]),
  ].filter((mistake) => typeof mistake === "string");
}

/** Gives the mounts that a function needs for helm. */
export function mountsOf(fn: FunctionDef, options: InstallOptions): Mounts[] {
  if (!readsCharts(fn)) return [];
  return [...(options.writableRoot ? [] : [TEMPORARY_FOLDER]), chartsOf(options)];
}

function chartsOf(options: InstallOptions): Mounts {
  const mounts = options.chartMounts
    .toSorted((a, b) => compareText(a.folder, b.folder))
    .map((mount) => ({ ...mount, name: `chart-${sha256(mount.folder).slice(0, 10)}` }));
  return {
    // No volume is optional: a chart that lacked its templates would render nothing, and its objects would be pruned.
    volumes: mounts.map(({ name, configMap }) => ({ name, configMap: { name: configMap } })),
    // Knative allows a ConfigMap only as a read-only mount.
    volumeMounts: mounts.map(({ name, folder }) => ({
      name,
      mountPath: posix.join(settingIn(options, CHART_HOME), folder),
      readOnly: true,
    })),
  };
}
