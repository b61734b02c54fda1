import {
  isDnsLabel,
  isDnsSubdomain,
  isProtectedNamespace,
  PROTECTED_NAMESPACES,
  quote,
  type Settings,
} from "../../shared/index.ts";
import type { ChartSpec, Controller } from "./api.ts";
import { isTargetPath } from "./helm/target-path.ts";
import { isAllowed, REPOSITORIES } from "./repository/allow-list.ts";
import { wantedBy } from "./spec.ts";

const MAX_TENANCIES = 500;
const MAX_RELEASES = 1000;
const MAX_RELEASE_NAME = 53;
const MAX_VALUES_FROM = 64;
const DATA_KEY = /^[\w.-]{1,253}$/;
const CHART_NAME = /^[A-Za-z0-9][A-Za-z0-9._-]*$/;
const EXACT_VERSION = /^v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/;

/** Lists every error of a spec, each with its whole path. */
export function validateSpec(root: Controller, settings: Settings): string[] {
  const tooLarge = validateSize(root);
  if (tooLarge.length > 0) return tooLarge;
  return (root.spec?.tenancies ?? []).flatMap(({ namespace, charts }, i) =>
    [
      ...validateNamespace(namespace, settings),
      ...charts.flatMap((chart, j) => validateChart(namespace, chart, settings).map((each) => `charts[${j}].${each}`)),
    ].map((error) => `spec.tenancies[${i}].${error}`),
  );
}

export function validateSize(root: Controller): string[] {
  const { namespaces, releases } = wantedBy(root);
  const limit = ({ length }: unknown[], what: string, most: number): string[] =>
    length > most ? [`spec.tenancies: ${length} ${what} are over ${most}`] : [];
  return [...limit(namespaces, "tenancies", MAX_TENANCIES), ...limit(releases, "releases", MAX_RELEASES)].slice(0, 1);
}

export function validateNamespace(namespace: string, settings: Settings): string[] {
  if (!isDnsLabel(namespace)) return [`namespace: ${quote(namespace)} is not a DNS label`];
  const isProtected = isProtectedNamespace(namespace, settings.get(PROTECTED_NAMESPACES));
  return isProtected ? [`namespace: ${quote(namespace)} is protected`] : [];
}

export function validateChart(namespace: string, chart: ChartSpec, settings: Settings): string[] {
  const { chartName, releaseName, source: { configMap, repository } = {} } = chart;
  const name = releaseName || namespace;
  const errors: string[] = [];
  if (!CHART_NAME.test(chartName)) errors.push(`chartName: ${quote(chartName)} does not match ${CHART_NAME.source}`);
  if (name.length > MAX_RELEASE_NAME || (releaseName && !isDnsSubdomain(releaseName)))
    errors.push(`releaseName: ${quote(name)} is not a DNS name of at most ${MAX_RELEASE_NAME} characters`);
  if (configMap && repository) errors.push("source: has both configMap and repository");
  // The error does not quote the URL, since that may hold a password.
  if (repository && !isAllowed(repository.url, settings.get(REPOSITORIES)))
    errors.push(`source.repository.url: is not a plain URL under an entry of ${REPOSITORIES.name}`);
  if (repository && !EXACT_VERSION.test(repository.version))
    errors.push(`source.repository.version: ${quote(repository.version)} is not an exact version such as 1.2.3`);
  if (repository?.secretRef) errors.push(...validateName("source.repository.secretRef", repository.secretRef));
  return [...errors, ...validateValuesFrom(chart)];
}

function validateValuesFrom({ valuesFrom = [] }: ChartSpec): string[] {
  if (valuesFrom.length > MAX_VALUES_FROM)
    return [`valuesFrom: ${valuesFrom.length} entries are over ${MAX_VALUES_FROM}`];
  return valuesFrom.flatMap(({ name, key, targetPath }, i) => {
    const errors = validateName(`valuesFrom[${i}]`, { name });
    if (key !== undefined && !DATA_KEY.test(key)) errors.push(`valuesFrom[${i}].key: ${quote(key)} is not a valid key`);
    if (targetPath && !isTargetPath(targetPath))
      errors.push(`valuesFrom[${i}].targetPath: ${quote(targetPath)} is not a path such as a.b[0].c`);
    return errors;
  });
}

function validateName(path: string, { name }: { name: string }): string[] {
  return isDnsSubdomain(name) ? [] : [`${path}.name: ${quote(name)} is not a DNS name`];
}
