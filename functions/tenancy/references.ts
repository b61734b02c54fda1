import { type Context, getEach, metadataOf, Namespace, quote, sortedUnique } from "../../shared/index.ts";
import type { ChartSpec, Controller, TenancyStatus } from "./api.ts";
import { labelOf } from "./spec.ts";
import { missingNamespaces } from "./watches.ts";

/** Lists the spec's namespaces and charts that the entries show to be missing. */
export function unresolvedIn(root: Controller, entries: Map<string, TenancyStatus>): string[] {
  return (root.spec?.tenancies ?? []).flatMap(({ namespace, charts }, i) => {
    const { state, chartMessages = [] } = entries.get(namespace) ?? {};
    const missing = chartMessages.filter(({ chartMissing }) => chartMissing).map(({ chartName }) => chartName);
    return [
      ...(state === "NamespaceMissing" ? [missingNamespace(i, namespace)] : []),
      ...charts.flatMap((chart, j) =>
        missing.includes(labelOf(chart)) ? [`spec.tenancies[${i}].charts[${j}].${missingChart(chart)}`] : [],
      ),
    ];
  });
}

/** Lists the absent namespaces that lull will not create. Only the applier and the function can look for a chart. */
export async function warnings(root: Controller, { read }: Context): Promise<string[]> {
  const tenancies = root.spec?.tenancies ?? [];
  const awaited = tenancies.filter(({ createNamespace }) => createNamespace === false).map((each) => each.namespace);
  const absent = await getEach(sortedUnique([...awaited, ...missingNamespaces(root)]), async (name) =>
    (await read.get(metadataOf(Namespace), { name })) ? undefined : name,
  );
  return tenancies.flatMap(({ namespace }, i) => (absent.includes(namespace) ? [missingNamespace(i, namespace)] : []));
}

function missingNamespace(index: number, name: string): string {
  return `spec.tenancies[${index}].namespace: there is no Namespace ${quote(name)}`;
}

function missingChart({ chartName, source: { configMap, repository } = {} }: ChartSpec): string {
  if (configMap) return `source.configMap.name: there is no ConfigMap ${quote(configMap.name)}`;
  return `chartName: there is no chart ${quote(chartName)}${repository ? ` of version ${repository.version}` : ""}`;
}
