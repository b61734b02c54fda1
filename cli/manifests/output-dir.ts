import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Part } from "./install.ts";
import { filesOf } from "./tree.ts";

const HEADER = "# Written by `lull manifests --output-dir`, which may replace or remove this file.\n";

/** Writes an install into a folder, and removes what an earlier run wrote and this one has not. Gives the paths. */
export function writeInstall(dir: string, parts: Part[]): string[] {
  const files = new Map([...filesOf(parts, HEADER)].map(([path, text]) => [join(dir, path), text]));
  const foreign = [...files.keys()].find((path) => existsSync(path) && !isOwn(path));
  if (foreign) throw new Error(`--output-dir: lull did not write ${foreign}, so it has changed nothing`);

  mkdirSync(dir, { recursive: true });
  for (const path of ownFilesIn(dir)) if (!files.has(path)) rmSync(path);
  for (const [path, text] of files) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return [...files.keys()];
}

/** Looks only in the folders that the last run's kustomization lists, since any other may be another install's. */
function ownFilesIn(dir: string): string[] {
  const folders = readdirSync(dir, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const top = existsSync(join(dir, "kustomization.yaml")) ? readFileSync(join(dir, "kustomization.yaml"), "utf8") : "";
  const listed = folders.filter(({ name }) => top.split(/\r?\n/).some((line) => line.trim() === `- ${name}`));
  return listed.flatMap(({ name }) => readdirSync(join(dir, name)).map((file) => join(dir, name, file))).filter(isOwn);
}

function isOwn(path: string): boolean {
  // An editor may have added a byte order mark, or changed the line ends.
  return statSync(path).isFile() && readFileSync(path, "utf8").trimStart().startsWith(HEADER.trimEnd());
}
