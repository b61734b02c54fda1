import { execFile } from "node:child_process";
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { quote } from "../../shared/util/text.ts";

/* A registry may have anyone's package under the name lull, so a project never asks one for it. */

const VENDOR = "vendor";
/** A URL, a git address such as `github:org/lull`, or another package under lull's name. */
const REMOTE = /^(?!file:|npm:lull(@|$))[a-z][a-z+]*:\S+$|^[\w.-]+@[\w.-]+:\S+$/;

/** Gives the project's dependency on lull. A tarball or a folder is copied into the project, which so builds anywhere. */
export async function dependOn(spec: string, project: string): Promise<string> {
  if (REMOTE.test(spec)) return spec;
  const path = spec.replace(/^file:/, "");
  if (!existsSync(path))
    throw new Error(
      `--lull: ${quote(spec)} is no file, folder, URL or git address, and a version would be a registry's`,
    );
  const folder = join(project, VENDOR);
  mkdirSync(folder, { recursive: true });
  if (statSync(path).isDirectory()) return `file:${VENDOR}/${await pack(path, folder)}`;
  copyFileSync(path, join(folder, basename(path)));
  return `file:${VENDOR}/${basename(path)}`;
}

/** Packs a built lull, and gives the tarball's name. npm would run `prepare`, so it packs a copy that has no scripts. */
async function pack(home: string, destination: string): Promise<string> {
  if (!existsSync(join(home, "lib/index.js"))) throw new Error(`--lull: ${home} holds no lull that has been built`);
  const { scripts: _scripts, ...manifest } = JSON.parse(readFileSync(join(home, "package.json"), "utf8"));
  const copy = mkdtempSync(join(tmpdir(), "lull-pack-"));
  try {
    const tops = [...manifest.files, "LICENSE", "README.md"].map((pattern: string) => pattern.replace(/\/.*/, ""));
    const filter = (path: string): boolean => basename(path) !== "node_modules" && !path.endsWith(".tmp");
    for (const top of new Set(tops))
      if (existsSync(join(home, top))) cpSync(join(home, top), join(copy, top), { recursive: true, filter });
    writeFileSync(join(copy, "package.json"), JSON.stringify(manifest, undefined, 2));
    const args = ["pack", "--json", "--pack-destination", destination];
    const { stdout } = await promisify(execFile)("npm", args, { cwd: copy });
    return JSON.parse(stdout)[0].filename;
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
