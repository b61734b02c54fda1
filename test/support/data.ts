import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "vitest";
import { packagePath } from "../../cli/paths.ts";
import { readObjects } from "../../cli/yaml.ts";

/** Upstream projects' files are not part of lull. Tests that read them use `skipIf(!hasUpstream)`. */
export const hasUpstream = Boolean(process.env.LULL_TEST_DATA);

export function upstreamPath(path: string) {
  if (!process.env.LULL_TEST_DATA) throw new Error("LULL_TEST_DATA is not set");
  return join(process.env.LULL_TEST_DATA, path);
}

export const upstreamObjects = (path: string) => readObjects(upstreamPath(path));

export const upstreamJson = (path: string) => JSON.parse(readFileSync(upstreamPath(path), "utf8"));

/** `it.each` over a file's vectors, or one group of them. Without the data, the table is one skipped test. */
export function eachUpstream(path: string, group?: string) {
  if (!hasUpstream) return () => it.skip(`${path}${group ? `: ${group}` : ""} needs LULL_TEST_DATA`);
  const rows = group ? upstreamJson(path)[group] : upstreamJson(path);
  if (!rows?.length) throw new Error(`${path} has no vectors${group ? ` under ${group}` : ""}`);
  return it.each(rows);
}

/** lull's own files, under test/data. */
export const dataPath = (path: string) => packagePath(`test/data/${path}`);
export const dataObjects = (path: string) => readObjects(dataPath(path));
export const dataJson = (path: string) => JSON.parse(readFileSync(dataPath(path), "utf8"));

export { deepFreeze } from "../../testing/freeze.ts";
