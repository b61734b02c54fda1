import { runtime, util } from "lull";
import type { Tree } from "../helm/archive.ts";
import { mergeValues } from "../helm/values.ts";
import type { HelmRevision } from "./history.ts";

/** What an entry of the spec would give to helm. */
export interface WantedRevision extends Pick<HelmRevision, "description" | "defaults" | "values"> {
  tree: Tree;
}

/**
 * Names what an entry has otherwise than Helm's revision, and shows no value. It compares the inputs, since a chart with
 * random values gives another render each time.
 */
export function differencesFrom(helm: HelmRevision, wanted: WantedRevision): string[] {
  const fields = ["version", "appVersion"].filter((key) => !isSameText(wanted.description[key], helm.description[key]));
  // Helm's defaults also have those of the subcharts.
  const values = [helm.defaults, wanted.defaults, wanted.values].reduce(mergeValues);
  return [
    ...fields.map((key) => `the chart's ${key}`),
    ...pathsApart(values, mergeValues(helm.defaults, helm.values)).map(
      (path) => `the value ${runtime.fieldText(path)}`,
    ),
    ...filesApart(helm.files, wanted.tree).map((path) => `the file ${path}`),
  ];
}

/** Helm stores as text what YAML reads as a number, such as `1.0`. */
export function isSameText(parsed: unknown, stored: unknown): boolean {
  return typeof parsed === "number" ? parsed === Number(stored) : (parsed ?? "") === (stored ?? "");
}

/** A null, an empty map and a missing key are the same, since versions of Helm store them differently. */
function pathsApart(a: unknown, b: unknown, path: string[] = []): string[][] {
  const [left, right] = [a ?? {}, b ?? {}];
  if (!util.isRecord(left) || !util.isRecord(right)) return util.sameJson(left, right) ? [] : [path];
  return util
    .sortedUnique([...Object.keys(left), ...Object.keys(right)])
    .flatMap((key) => pathsApart(util.getOwn(left, key), util.getOwn(right, key), [...path, key]));
}

/** A file that only the entry's chart has counts only if it is a template, since `.helmignore` may match the others. */
function filesApart(stored: HelmRevision["files"], tree: Tree): string[] {
  const templates = [...tree.keys()].filter((path) => /^templates\/[^.]/.test(path));
  const textOf = (file: unknown): string | undefined =>
    file instanceof Uint8Array ? new TextDecoder().decode(file).replaceAll("\r\n", "\n") : undefined;
  return util
    .sortedUnique([...stored.keys(), ...templates])
    .filter((path) => textOf(stored.get(path)) !== textOf(tree.get(path)));
}
