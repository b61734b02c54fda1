import {
  compareText,
  groupBy,
  isDnsLabel,
  isDnsSubdomain,
  isProtectedNamespace,
  isTerminating,
  PROTECTED_NAMESPACES,
  quote,
  type Reader,
  sortedUnique,
} from "../../shared/index.ts";
import type { ChartSpec, Controller } from "./api.ts";
import { isAllowed, REPOSITORIES } from "./repositories.ts";

/** What the install allows a Controller. */
export interface Bounds {
  protectedNamespaces: string[];
  repositories: string[];
}

export interface ReleaseId {
  namespace: string;
  chartName: string;
  releaseName: string;
  /** Its name in the status: `chart`, or `chart(release)`. */
  label: string;
}

export type ListedRelease = ReleaseId & Pick<ChartSpec, "deletionPolicy">;

/** A release as the spec wants it. */
export interface Release extends ListedRelease, Pick<ChartSpec, "source" | "values"> {
  settings: Record<string, string>;
  faults: string[];
}

const MAX_TENANCIES = 500;
const MAX_RELEASES = 1000;
const MAX_RELEASE_NAME = 53;
const CHART_NAME = /^[A-Za-z0-9][A-Za-z0-9._-]*$/;
const EXACT_VERSION = /^v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/;

export function boundsOf(read: Reader): Bounds {
  return { protectedNamespaces: read.setting(PROTECTED_NAMESPACES), repositories: read.setting(REPOSITORIES) };
}

/** Any Controller may be asked, also one that was stored under another schema. */
export function listedNamespaces({ spec }: Controller): string[] {
  return sortedUnique(Array.isArray(spec?.tenancies) ? spec.tenancies.map(({ namespace }) => namespace) : []);
}

/** The last entry of each release, also of a Controller that is being deleted. */
export function listedReleases({ spec }: Controller): ListedRelease[] {
  const tenancies = Array.isArray(spec?.tenancies) ? spec.tenancies : [];
  return lastOfEach(
    tenancies.flatMap(({ namespace, charts }) => (charts ?? []).map((chart) => listedAs(namespace, chart))),
  );
}

export function isSameRelease(a: ReleaseId, b: ReleaseId): boolean {
  return keyOfRelease(a) === keyOfRelease(b);
}

function keyOfRelease({ namespace, chartName, releaseName }: ReleaseId): string {
  return JSON.stringify([namespace, chartName, releaseName]);
}

function lastOfEach<T extends ReleaseId>(releases: T[]): T[] {
  return [...new Map(releases.map((each) => [keyOfRelease(each), each])).values()];
}

export function chartConfigMaps({ spec }: Controller): string[] {
  const charts = Array.isArray(spec?.tenancies) ? spec.tenancies.flatMap((tenancy) => tenancy.charts ?? []) : [];
  return sortedUnique(charts.flatMap(({ source }) => source?.configMap?.name ?? []));
}

/** The wanted releases of each namespace, in name order. A Controller that is being deleted wants none. */
export function tenanciesOf(root: Controller, bounds: Bounds): Map<string, Release[]> {
  const entries = isTerminating(root) ? [] : (root.spec?.tenancies ?? []);
  return new Map(
    [...groupBy(entries, ({ namespace }) => namespace)].map(([namespace, same]) => {
      const releases = same.flatMap(({ charts }) => charts).map((chart) => releaseOf(namespace, chart, bounds));
      return [namespace, lastOfEach(releases).sort(byLabel)];
    }),
  );
}

export function byLabel(a: ReleaseId, b: ReleaseId): number {
  return compareText(a.label, b.label);
}

/** The release that a status entry or a record names. */
export function idOf(namespace: string, label: string): ReleaseId {
  const [, chartName = label, releaseName = namespace] = /^([^(]*)\((.*)\)$/s.exec(label) ?? [];
  return { namespace, chartName, releaseName, label };
}

function listedAs(namespace: string, { chartName, releaseName, deletionPolicy }: ChartSpec): ListedRelease {
  const label = releaseName ? `${chartName}(${releaseName})` : chartName;
  return { namespace, chartName, releaseName: releaseName || namespace, label, deletionPolicy };
}

function releaseOf(namespace: string, chart: ChartSpec, bounds: Bounds): Release {
  const { settings = [], source, values } = chart;
  return {
    ...listedAs(namespace, chart),
    settings: Object.fromEntries(settings.filter(({ key }) => key !== "").map(({ key, value }) => [key, value])),
    source,
    values,
    faults: [...namespaceFaults(namespace, bounds), ...chartFaults(namespace, chart, bounds)],
  };
}

/** Every fault of a spec, each with its whole path. */
export function specFaults(root: Controller, bounds: Bounds): string[] {
  const tooLarge = sizeFaults(tenanciesOf(root, bounds));
  if (tooLarge.length > 0) return tooLarge;
  return (root.spec?.tenancies ?? []).flatMap(({ namespace, charts }, i) =>
    [
      ...namespaceFaults(namespace, bounds),
      ...charts.flatMap((chart, j) => chartFaults(namespace, chart, bounds).map((fault) => `charts[${j}].${fault}`)),
    ].map((fault) => `spec.tenancies[${i}].${fault}`),
  );
}

export function sizeFaults(tenancies: Map<string, Release[]>): string[] {
  const releases = [...tenancies.values()].flat().length;
  if (tenancies.size > MAX_TENANCIES) return [`spec.tenancies: ${tenancies.size} tenancies are over ${MAX_TENANCIES}`];
  return releases > MAX_RELEASES ? [`spec.tenancies: ${releases} releases are over ${MAX_RELEASES}`] : [];
}

export function namespaceFaults(namespace: string, { protectedNamespaces }: Bounds): string[] {
  if (!isDnsLabel(namespace)) return [`namespace: ${quote(namespace)} is not a DNS label`];
  return isProtectedNamespace(namespace, protectedNamespaces) ? [`namespace: ${quote(namespace)} is protected`] : [];
}

function chartFaults(namespace: string, { chartName, releaseName, source = {} }: ChartSpec, bounds: Bounds): string[] {
  const faults: string[] = [];
  const name = releaseName || namespace;
  const { configMap, repository } = source;
  if (!CHART_NAME.test(chartName)) faults.push(`chartName: ${quote(chartName)} does not match ${CHART_NAME.source}`);
  if (name.length > MAX_RELEASE_NAME || (releaseName && !isDnsSubdomain(releaseName)))
    faults.push(`releaseName: ${quote(name)} is not a DNS name of at most ${MAX_RELEASE_NAME} characters`);
  if (configMap && repository) faults.push("source: has both configMap and repository");
  if (repository && !isAllowed(repository.url, bounds.repositories)) {
    // The URL is not quoted, since it may hold a password.
    faults.push(`source.repository.url: is not a plain URL under an entry of ${REPOSITORIES.name}`);
  }
  if (repository && !EXACT_VERSION.test(repository.version))
    faults.push(`source.repository.version: ${quote(repository.version)} is not an exact version such as 1.2.3`);
  return faults;
}
