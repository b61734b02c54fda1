import { isTerminating, sortedUnique, uniqueBy } from "../../shared/index.ts";
import type { ChartSpec, Controller } from "./api.ts";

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
}

/** Gives the spec's tenancies. A watch may pass a Controller that was stored under another schema. */
function tenanciesIn({ spec }: Controller): NonNullable<Controller["spec"]>["tenancies"] {
  return Array.isArray(spec?.tenancies) ? spec.tenancies : [];
}

export function listedNamespaces(root: Controller): string[] {
  return sortedUnique(tenanciesIn(root).map(({ namespace }) => namespace));
}

/** Lists each release of the spec once. The last of two entries for one release wins. */
export function listedReleases(root: Controller): Release[] {
  const releases = tenanciesIn(root).flatMap(({ namespace, charts }) =>
    (charts ?? []).map((spec) => {
      const { chartName, releaseName } = spec;
      return { namespace, chartName, releaseName: releaseName || namespace, label: labelOf(spec), spec };
    }),
  );
  return uniqueBy(releases, releaseKey);
}

export function labelOf({ chartName, releaseName }: ChartSpec): string {
  return releaseName ? `${chartName}(${releaseName})` : chartName;
}

/** Lists what should exist. A terminating Controller still lists its tenancies, but wants none. */
export function wantedBy(root: Controller): { namespaces: string[]; releases: Release[] } {
  if (isTerminating(root)) return { namespaces: [], releases: [] };
  return { namespaces: listedNamespaces(root), releases: listedReleases(root) };
}

/** Lists the ConfigMaps that hold a chart or its values. */
export function chartConfigMaps(root: Controller): string[] {
  const charts = tenanciesIn(root).flatMap((tenancy) => tenancy.charts ?? []);
  const ofValues = charts.flatMap(({ valuesFrom = [] }) => valuesFrom.filter(({ kind }) => kind === "ConfigMap"));
  return sortedUnique(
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
