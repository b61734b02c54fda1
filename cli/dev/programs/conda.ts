import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../../../shared/util/errors.ts";
import { addToCache, cachePath, type InstallProgress } from "./cache.ts";
import { onPath } from "./path.ts";

export function condaClient(): string | undefined {
  return ["micromamba", "mamba", "conda"].map(onPath).find(Boolean);
}

const folderOf = (spec: string): string => spec.replace("=", "-");

export function condaPath(program: string, spec: string): string {
  return cachePath(folderOf(spec), "bin", program);
}

/** A program from the cache folder, where its conda-forge package is installed the first time. */
export async function cachedProgram(
  program: string,
  spec: string,
  { progress, signal }: InstallProgress = {},
): Promise<string> {
  const path = condaPath(program, spec);
  if (existsSync(path)) return path;

  const client = condaClient();
  if (!client) throw new Error(`${program} comes from conda-forge. Install micromamba, mamba or conda.`);
  const began = Date.now();
  progress?.(`installing ${spec} from conda-forge into ${cachePath()} (first run only)`);
  const ticker = setInterval(
    () => progress?.(`  still installing ${spec}: ${Math.round((Date.now() - began) / 1000)} s`),
    5000,
  );
  try {
    await addToCache(folderOf(spec), async (scratch) => {
      const prefix = join(scratch, "env");
      const channel = ["--override-channels", "--channel", "conda-forge"];
      await promisify(execFile)(client, ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, spec], {
        signal,
      });
      return prefix;
    });
  } catch (error) {
    throw new Error(`could not install ${spec}: ${messageOf(error).trim().split("\n").at(-1)}`);
  } finally {
    clearInterval(ticker);
  }
  if (!existsSync(path)) throw new Error(`${path} is missing. Delete ${cachePath(folderOf(spec))}, and try again.`);
  return path;
}
