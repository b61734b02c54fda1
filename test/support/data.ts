import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../cli/paths.ts";
import { readObjects } from "../../cli/yaml.ts";

/** Upstream projects' files are not part of lull. Tests that read them use `skipIf(!hasUpstream)`. */
export const hasUpstream = Boolean(process.env.LULL_TEST_DATA);

export function upstreamPath(path: string) {
  if (!process.env.LULL_TEST_DATA) throw new Error("LULL_TEST_DATA is not set");
  return join(process.env.LULL_TEST_DATA, path);
}

export const upstreamObjects = (path: string) => readObjects(upstreamPath(path));

/** Without the data this gives `fallback`, so that a table of vectors is just empty. */
export function upstreamJson(path: string, fallback: unknown = []) {
  return JSON.parse(hasUpstream ? readFileSync(upstreamPath(path), "utf8") : JSON.stringify(fallback));
}

/** lull's own files, under test/data. */
export const dataPath = (path: string) => packagePath(`test/data/${path}`);
export const dataObjects = (path: string) => readObjects(dataPath(path));
export const dataJson = (path: string) => JSON.parse(readFileSync(dataPath(path), "utf8"));

/** Makes a `plan` that changes its input fail. */
export function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null && !ArrayBuffer.isView(value)) {
    for (const each of Object.values(Object.freeze(value))) deepFreeze(each);
  }
  return value;
}
