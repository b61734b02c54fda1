import { util } from "lull";
import { isTerminating } from "lull/kinds";
import {
  isDnsLabel,
  isDnsSubdomain,
  isProtectedNamespace,
  PROTECTED_NAMESPACES,
  type Settings,
  validateRollout,
  validateSelector,
} from "lull/schema";
import type { ChartSpec, Controller } from "./api.ts";
import { cyclesIn } from "./fleet/dependencies.ts";
import { isTargetPath } from "./helm/target-path.ts";
import { isAllowed, REPOSITORIES } from "./repository/allow-list.ts";
import { listedNamespaces, listedReleases, tenanciesIn } from "./spec.ts";

const MAX_TENANCIES = 500;
const MAX_RELEASES = 1000;
const MAX_RELEASE_NAME = 53;
const MAX_VALUES_FROM = 64;
const MAX_DEPENDS_ON = 64;
/** It stands for a tenancy that has only `spec.charts`. No namespace has this name. */
const ANY_NAMESPACE = "*";
const DATA_KEY = /^[\w.-]{1,253}$/;
const CHART_NAME = /^[A-Za-z0-9][A-Za-z0-9._-]*$/;
const EXACT_VERSION = /^v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/;

/** Lists every error of a spec, each with its whole path. */
export function validateSpec(root: Controller, settings: Settings): string[] {
  const ofWhole = validateWhole(root);
  if (ofWhole.length > 0) return ofWhole;
  const ofCharts = (namespace: string, charts: ChartSpec[] = []): string[] =>
    charts.flatMap((chart, j) => validateChart(namespace, chart, settings).map((each) => `charts[${j}].${each}`));
  const releases = util.groupBy(listedReleases(root, [ANY_NAMESPACE]), ({ namespace }) => namespace);
  const cycleIn = (namespace: string): string[] =>
    [...cyclesIn(releases.get(namespace) ?? []).values()].slice(0, 1).map((each) => `charts[].${each}`);
  const ofFleet = [...ofCharts(ANY_NAMESPACE, root.spec?.charts), ...cycleIn(ANY_NAMESPACE)];
  return [
    ...ofFleet.map((error) => `spec.${error}`),
    ...tenanciesIn(root).flatMap(({ namespace, charts }, i) =>
      [
        ...validateNamespace(namespace, settings),
        ...ofCharts(namespace, charts),
        ...cycleIn(namespace).filter((error) => !ofFleet.includes(error)),
      ].map((error) => `spec.tenancies[${i}].${error}`),
    ),
  ];
}

/** Lists the errors that stop a whole Controller. */
export function validateWhole(root: Controller): string[] {
  const { rollout, namespaceSelector = {} } = root.spec ?? {};
  return [
    ...validateSize(root),
    ...validateSelector(namespaceSelector, "spec.namespaceSelector"),
    ...validateRollout(rollout),
  ];
}

export function validateSize(root: Controller, selected: string[] = []): string[] {
  if (isTerminating(root)) return [];
  const field = selected.length > 0 ? "spec.namespaceSelector" : "spec.tenancies";
  const { length } = listedNamespaces(root, selected);
  if (length > MAX_TENANCIES) return [`${field}: ${length} tenancies are over ${MAX_TENANCIES}`];
  const shared = Math.max(length, 1) * (root.spec?.charts?.length ?? 0);
  if (shared > MAX_RELEASES) return [`spec.charts: ${shared} releases are over ${MAX_RELEASES}`];
  const releases = listedReleases(root, selected).length;
  return releases > MAX_RELEASES ? [`${field}: ${releases} releases are over ${MAX_RELEASES}`] : [];
}

export function validateNamespace(namespace: string, settings: Settings): string[] {
  if (!isDnsLabel(namespace)) return [`namespace: ${util.quote(namespace)} is not a DNS label`];
  const isProtected = isProtectedNamespace(namespace, settings.get(PROTECTED_NAMESPACES));
  return isProtected ? [`namespace: ${util.quote(namespace)} is protected`] : [];
}

export function validateChart(namespace: string, chart: ChartSpec, settings: Settings): string[] {
  const { chartName, releaseName, source: { configMap, repository } = {} } = chart;
  const name = releaseName || namespace;
  const errors: string[] = [];
  if (!CHART_NAME.test(chartName))
    errors.push(`chartName: ${util.quote(chartName)} does not match ${CHART_NAME.source}`);
  if (name.length > MAX_RELEASE_NAME || (releaseName && !isDnsSubdomain(releaseName)))
    errors.push(`releaseName: ${util.quote(name)} is not a DNS name of at most ${MAX_RELEASE_NAME} characters`);
  if (configMap && repository) errors.push("source: has both configMap and repository");
  // The error does not quote the URL, since that may hold a password.
  if (repository && !isAllowed(repository.url, settings.get(REPOSITORIES)))
    errors.push(`source.repository.url: is not a plain URL under an entry of ${REPOSITORIES.name}`);
  if (repository && !EXACT_VERSION.test(repository.version))
    errors.push(`source.repository.version: ${util.quote(repository.version)} is not an exact version such as 1.2.3`);
  if (repository?.secretRef) errors.push(...validateName("source.repository.secretRef", repository.secretRef));
  return [...errors, ...validateValuesFrom(chart), ...validateDependsOn(chart)];
}

function validateDependsOn({ dependsOn = [] }: ChartSpec): string[] {
  if (dependsOn.length > MAX_DEPENDS_ON) return [`dependsOn: ${dependsOn.length} entries are over ${MAX_DEPENDS_ON}`];
  return dependsOn.flatMap((name, i) =>
    isDnsSubdomain(name) ? [] : [`dependsOn[${i}]: ${util.quote(name)} is not a release name`],
  );
}

function validateValuesFrom({ valuesFrom = [] }: ChartSpec): string[] {
  if (valuesFrom.length > MAX_VALUES_FROM)
    return [`valuesFrom: ${valuesFrom.length} entries are over ${MAX_VALUES_FROM}`];
  return valuesFrom.flatMap(({ name, key, targetPath }, i) => {
    const errors = validateName(`valuesFrom[${i}]`, { name });
    if (key !== undefined && !DATA_KEY.test(key))
      errors.push(`valuesFrom[${i}].key: ${util.quote(key)} is not a valid key`);
    if (targetPath && !isTargetPath(targetPath))
      errors.push(`valuesFrom[${i}].targetPath: ${util.quote(targetPath)} is not a path such as a.b[0].c`);
    return errors;
  });
}

function validateName(path: string, { name }: { name: string }): string[] {
  return isDnsSubdomain(name) ? [] : [`${path}.name: ${util.quote(name)} is not a DNS name`];
}
