import { type Context, util } from "lull";
import { getEach, metadataOf, Namespace } from "lull/kinds";
import type { ChartSpec, Controller, TenancyStatus } from "./api.ts";
import { unknownDependencies } from "./fleet/dependencies.ts";
import { labelOf, listedReleases, type Release, tenanciesIn } from "./spec.ts";
import { validateSize } from "./validate.ts";
import { missingNamespaces } from "./watches.ts";

const MAX_WARNINGS = 5;

/** Lists the spec's namespaces and charts that the entries show to be missing, and its unknown dependencies. */
export function unresolvedIn(root: Controller, entries: Map<string, TenancyStatus>, releases: Release[]): string[] {
  const ofFleet = (root.spec?.charts ?? []).flatMap((chart, j) => {
    const isMissing = ({ namespace, label, spec }: Release): boolean =>
      label === labelOf(chart) && spec.source === chart.source && missingIn(entries.get(namespace)).includes(label);
    return releases.some(isMissing) ? [`spec.charts[${j}].${missingChart(chart)}`] : [];
  });
  const ofTenancies = tenanciesIn(root).flatMap(({ namespace, charts = [] }, i) => {
    const entry = entries.get(namespace);
    const inherits = (chart: ChartSpec): boolean =>
      !chart.source && (root.spec?.charts ?? []).some((each) => labelOf(each) === labelOf(chart));
    return [
      ...(entry?.state === "NamespaceMissing" ? [missingNamespace(i, namespace)] : []),
      ...charts.flatMap((chart, j) =>
        missingIn(entry).includes(labelOf(chart)) && !inherits(chart)
          ? [`spec.tenancies[${i}].charts[${j}].${missingChart(chart)}`]
          : [],
      ),
    ];
  });
  return [...ofFleet, ...ofTenancies, ...missingDependencies(releases)];
}

function missingIn(entry: TenancyStatus | undefined): string[] {
  return entry?.chartMessages.filter(({ chartMissing }) => chartMissing).map(({ chartName }) => chartName) ?? [];
}

function missingDependencies(releases: Release[]): string[] {
  return [...util.groupBy(releases, ({ namespace }) => namespace)].flatMap(([namespace, here]) =>
    here.flatMap((release) =>
      unknownDependencies(release, here)
        .slice(0, 1)
        .map((name) => `dependsOn of ${release.label}: there is no release ${util.quote(name)} in ${namespace}`),
    ),
  );
}

/** Lists unknown dependencies, and the absent namespaces that lull will not create. Only the applier and the function can look for a chart. */
export async function warnings(root: Controller, { read }: Context): Promise<string[]> {
  const tenancies = root.spec?.tenancies ?? [];
  const awaited = tenancies.filter(({ createNamespace }) => createNamespace === false).map((each) => each.namespace);
  const absent = await getEach(util.sortedUnique([...awaited, ...missingNamespaces(root)]), async (name) =>
    (await read.get(metadataOf(Namespace), { name })) ? undefined : name,
  );
  return [
    ...tenancies.flatMap(({ namespace }, i) => (absent.includes(namespace) ? [missingNamespace(i, namespace)] : [])),
    ...(validateSize(root).length > 0 ? [] : missingDependencies(listedReleases(root, [])).slice(0, MAX_WARNINGS)),
  ];
}

function missingNamespace(index: number, name: string): string {
  return `spec.tenancies[${index}].namespace: there is no Namespace ${util.quote(name)}`;
}

function missingChart({ chartName, source: { configMap, repository } = {} }: ChartSpec): string {
  if (configMap) return `source.configMap.name: there is no ConfigMap ${util.quote(configMap.name)}`;
  return `chartName: there is no chart ${util.quote(chartName)}${repository ? ` of version ${repository.version}` : ""}`;
}
