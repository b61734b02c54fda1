import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Project } from "../../shared/api/install.ts";
import { isServiceName } from "../../shared/kube/names.ts";
import { jsonIn } from "../../shared/util/json.ts";
import { quote } from "../../shared/util/text.ts";
import { isRecord } from "../../shared/util/values.ts";

/** The file of a project that exports its functions. */
export const ENTRY = "src/index.ts";

/** Grafana takes a dashboard's id of up to 40 characters, and that has the name in it. */
const MAX_NAME = 32;
/** An install of either name would be in lull's own namespace, or look like lull's. */
const RESERVED = ["lull", "system"];

/** A project, and the folder that it is in. */
export interface ProjectFolder extends Project {
  dir: string;
}

/** Says why a project cannot have this name, if it cannot. */
export function flawInName(name: string): string | undefined {
  if (RESERVED.includes(name)) return `the name ${quote(name)} belongs to lull's own install`;
  const fits = isServiceName(name, MAX_NAME);
  const rule = `up to ${MAX_NAME} lower-case letters, digits and hyphens, from a letter to a letter or a digit`;
  return fits ? undefined : `the name ${quote(name)} must be ${rule}`;
}

/** Reads a project's package.json. The package's name, less any scope, names its install. */
export function readProject(folder: string): ProjectFolder {
  const [dir, file] = [resolve(folder), join(folder, "package.json")];
  if (!existsSync(file)) throw new Error(`${folder} is no project: it has no package.json. lull new NAME makes one`);
  const manifest = jsonIn(new TextDecoder().decode(readFileSync(file)));
  if (!isRecord(manifest)) throw new Error(`${file} is not a JSON object`);
  if (typeof manifest.name !== "string") throw new Error(`${file} has no name`);
  const name = manifest.name.replace(/^@[^/]+\//, "");
  const flaw = flawInName(name);
  if (flaw) throw new Error(`${file}: ${flaw}`);
  if (!existsSync(join(dir, ENTRY))) throw new Error(`${folder} has no ${ENTRY}, which must export its functions`);
  return { dir, name, version: typeof manifest.version === "string" ? manifest.version : "0.0.0" };
}

/** Finds the project that a file belongs to. */
export function projectAround(file: string): ProjectFolder {
  const dir = dirname(file);
  return dir === dirname(dir) || existsSync(join(dir, "package.json")) ? readProject(dir) : projectAround(dir);
}
