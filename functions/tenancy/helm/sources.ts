import type { ObserveContext } from "lull";
import { ConfigMap, Secret } from "lull/kinds";
import { ChartMissing } from "../failure.ts";
import { credentialsIn } from "../repository/credentials.ts";
import { pull } from "../repository/pull.ts";
import type { Release } from "../spec.ts";
import { bytesIn } from "./archive.ts";
import { PassCache } from "./cache.ts";
import { CHART_HOME, type Chart, configMapChart, directoryChart, openChart, type PackedChart } from "./charts.ts";
import type { Inputs } from "./inputs.ts";

/** A chart's digest is known before the chart is fetched, so an unchanged release needs no pull. */
export interface ChartSource {
  digest: string;
  fetch(signal: AbortSignal): Promise<Chart>;
}

/** Finds a release's chart. A pass serves one Controller, so no other gets a chart that its credentials have pulled. */
export async function sourceOf(release: Release, inputs: Inputs, ctx: ObserveContext): Promise<ChartSource> {
  const { chartName, spec } = release;
  const { configMap, repository } = spec.source ?? {};
  const charts = PassCache.of<Chart>(ctx, "charts", ({ tree }) => bytesIn(tree));
  if (repository) {
    const { url, version, secretRef } = repository;
    const digest = JSON.stringify([url, chartName, version]);
    const download = async (signal: AbortSignal): Promise<PackedChart> => {
      const credentials = secretRef ? credentialsIn(await inputs.get(Secret, secretRef.name), new URL(url).host) : {};
      return pull({ url, chartName, version }, { credentials, settings: ctx.settings, signal });
    };
    const key = `${digest} ${secretRef?.name ?? ""}`;
    return { digest, fetch: (signal) => charts.get(key, () => download(signal).then(openChart)) };
  }

  const fromConfigMap = async (name: string) => {
    const found = await inputs.find(ConfigMap, name);
    if (!found) throw new ChartMissing(inputs.missing(ConfigMap.kind, name).message);
    return configMapChart(found);
  };
  const { digest, packed } = await (configMap
    ? fromConfigMap(configMap.name)
    : ctx.once(`directory ${chartName}`, () => directoryChart(ctx.settings.get(CHART_HOME), chartName)));
  return { digest, fetch: () => charts.get(digest, () => openChart(packed)) };
}
