import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix, resolve } from "node:path";
import { CHART_HOME } from "../../../functions/tenancy/helm/charts.ts";
import { inSystem } from "../../../shared/api/install.ts";
import { type Env, Settings } from "../../../shared/api/settings.ts";
import type { KnativeService } from "../../../shared/knative/kinds.ts";
import { ConfigMap } from "../../../shared/kube/kinds.ts";
import { onCode, type Reader } from "../../../shared/kube/reader.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { groupBy } from "../../../shared/util/values.ts";
import { type ChartMount, chartOf, isChartFolder } from "../../manifests/mounts.ts";

const READS_AT_ONCE = 4;

/**
 * Copies the charts that a Service mounts into a folder that lasts as long as this process, and gives it as CHART_HOME.
 * The folder also links to the other charts in `local`. `installed` is the Service's own settings.
 */
export async function mountedCharts(service: KnativeService, installed: Env, local: Env, read: Reader): Promise<Env> {
  const mounts = mountsIn(service, new Settings(installed).get(CHART_HOME));
  if (mounts.length === 0) return {};
  const found = await mapLimit(mounts, READS_AT_ONCE, async ({ folder, configMap }) => ({
    folder,
    stored: await read.get(ConfigMap, inSystem(configMap)).catch(onCode(403, undefined)),
  }));

  const home = mkdtempSync(join(tmpdir(), "lull-charts-"));
  process.once("exit", () => rmSync(home, { recursive: true, force: true }));
  for (const parts of groupBy(found, ({ folder }) => chartOf(folder)).values()) {
    // A chart with a part missing is left out, since it would render as if those objects had been removed.
    if (parts.some(({ stored }) => !stored)) continue;
    for (const { folder, stored } of parts) if (stored) writeKeys(join(home, folder), stored);
  }
  const others = resolve(new Settings(local).get(CHART_HOME));
  for (const name of existsSync(others) ? readdirSync(others) : [])
    if (!existsSync(join(home, name))) symlinkSync(join(others, name), join(home, name));
  return { [CHART_HOME.name]: home };
}

function mountsIn({ spec: { template } }: KnativeService, home: string): ChartMount[] {
  const { volumes = [], containers } = template.spec;
  return (containers[0]?.volumeMounts ?? []).flatMap(({ name, mountPath, subPath }) => {
    const { configMap } = volumes.find((volume) => volume.name === name) ?? {};
    const folder = posix.relative(home, mountPath);
    const isWhole = configMap && !configMap.items && !subPath;
    return isWhole && isChartFolder(folder) ? [{ folder, configMap: configMap.name }] : [];
  });
}

/** The API server allows no key that could name a file outside the folder. */
function writeKeys(folder: string, { data = {}, binaryData = {} }: ConfigMap): void {
  mkdirSync(folder, { recursive: true });
  for (const [key, text] of Object.entries(data)) writeFileSync(join(folder, key), text);
  for (const [key, text] of Object.entries(binaryData)) writeFileSync(join(folder, key), text, "base64");
}
