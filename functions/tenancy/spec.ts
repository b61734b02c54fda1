import { util } from "lull";
import { isTerminating } from "lull/kinds";
import type { ChartSpec, Controller, TenancySpec } from "./api.ts";
import { mergeValues } from "./helm/values.ts";

export interface ReleaseId {
  namespace: string;
  chartName: string;
  releaseName: string;
  /** The release's name in the status: `chart`, or `chart(release)`. */
  label: string;
}

/** A release with its entry in the Controller's spec. */
export interface Release extends ReleaseId {
  spec: ChartSpec;
  origin?: Origin;
}

/** Marks a release of `spec.charts`: in a listed tenancy, or in one that only the selector matches. */
export type Origin = "charts" | "namespaceSelector";

/** Gives the spec's tenancies. A watch may pass a Controller that was stored under another schema. */
export function tenanciesIn({ spec }: Controller): TenancySpec[] {
  return Array.isArray(spec?.tenancies) ? spec.tenancies : [];
}

/** Lists the namespaces that the status shows as selected. A pass lists them afresh. */
export function selectedIn({ spec, status }: Controller): string[] {
  const entries = (spec?.namespaceSelector && status?.updatedTenancies) || [];
  return entries.filter(({ selected }) => selected).map(({ namespace }) => namespace);
}

export function listedNamespaces(root: Controller, selected = selectedIn(root)): string[] {
  return util.sortedUnique([...tenanciesIn(root).map(({ namespace }) => namespace), ...selected]);
}

export function suspendedNamespaces(root: Controller): string[] {
  return isTerminating(root) ? [] : tenanciesIn(root).flatMap(({ namespace, suspend }) => (suspend ? [namespace] : []));
}

/** Puts the listed ones of these sorted namespaces first, in the order of the list. */
export function rolloutOrder(root: Controller, namespaces: string[]): string[] {
  const all = new Set([...tenanciesIn(root).map(({ namespace }) => namespace), ...namespaces]);
  return [...all].filter((each) => namespaces.includes(each));
}

/** Lists each release of the spec once. The last of two entries in one place wins, and a tenancy's merges over the fleet's. */
export function listedReleases(root: Controller, selected = selectedIn(root)): Release[] {
  const releasesOf = (namespace: string, charts: ChartSpec[] | undefined): Release[] =>
    (charts ?? []).map((spec) => releaseOf(namespace, spec));
  const listed = new Set(listedNamespaces(root, []));
  const shared = listedNamespaces(root, selected).flatMap((namespace) =>
    releasesOf(namespace, root.spec?.charts).map(
      (release): Release => ({ ...release, origin: listed.has(namespace) ? "charts" : "namespaceSelector" }),
    ),
  );
  const defaults = new Map(shared.map((release) => [releaseKey(release), release]));
  const own = tenanciesIn(root).flatMap(({ namespace, charts }) => releasesOf(namespace, charts));
  const merged = own.map((release) => {
    const under = defaults.get(releaseKey(release));
    return under ? { ...under, ...releaseOf(release.namespace, mergeCharts(under.spec, release.spec)) } : release;
  });
  return util.uniqueBy([...shared, ...merged], releaseKey);
}

function releaseOf(namespace: string, spec: ChartSpec): Release {
  const { chartName, releaseName } = spec;
  return { namespace, chartName, releaseName: releaseName || namespace, label: labelOf(spec), spec };
}

/** Maps merge and lists replace, as in helm's values. Settings merge by key, and a source replaces one of another kind. */
function mergeCharts(under: ChartSpec, over: ChartSpec): ChartSpec {
  const { repository } = over.source ?? {};
  // Credentials are for one repository, so they do not pass to another URL.
  const isSameRepository = repository && repository.url === under.source?.repository?.url;
  return {
    ...under,
    ...over,
    values: mergeValues(under.values ?? {}, over.values ?? {}),
    settings: [...(under.settings ?? []), ...(over.settings ?? [])],
    source: isSameRepository
      ? { ...over.source, repository: { ...under.source?.repository, ...repository } }
      : (over.source ?? under.source),
  };
}

export function labelOf({ chartName, releaseName }: ChartSpec): string {
  return releaseName ? `${chartName}(${releaseName})` : chartName;
}

/** Lists what should exist. A terminating Controller still lists its tenancies, but wants none. */
export function wantedBy(root: Controller, selected = selectedIn(root)): { namespaces: string[]; releases: Release[] } {
  if (isTerminating(root)) return { namespaces: [], releases: [] };
  return { namespaces: listedNamespaces(root, selected), releases: listedReleases(root, selected) };
}

/** Lists the ConfigMaps that hold a chart or its values. */
export function chartConfigMaps(root: Controller): string[] {
  const charts = [root.spec ?? {}, ...tenanciesIn(root)].flatMap((each: { charts?: ChartSpec[] }) => each.charts ?? []);
  const ofValues = charts.flatMap(({ valuesFrom = [] }) => valuesFrom.filter(({ kind }) => kind === "ConfigMap"));
  return util.sortedUnique(
    [...charts.flatMap(({ source }) => source?.configMap ?? []), ...ofValues].map(({ name }) => name),
  );
}

export function settingsOf({ spec: { settings = [] } }: Release): Record<string, string> {
  return Object.fromEntries(settings.filter(({ key }) => key !== "").map(({ key, value }) => [key, value]));
}

/** Parses a label from the status or from a record. */
export function idOf(namespace: string, label: string): ReleaseId {
  const [, chartName = label, releaseName = namespace] = /^([^(]*)\((.*)\)$/s.exec(label) ?? [];
  return { namespace, chartName, releaseName, label };
}

export function isSameRelease(a: ReleaseId, b: ReleaseId): boolean {
  return releaseKey(a) === releaseKey(b);
}

function releaseKey({ namespace, chartName, releaseName }: ReleaseId): string {
  return JSON.stringify([namespace, chartName, releaseName]);
}
