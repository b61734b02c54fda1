import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../../shared/util/errors.ts";
import { chosenKubernetes, DEFAULT_KUBERNETES } from "./programs/version.ts";

/** Each program of the control plane, with the conda-forge package that has it. Kubernetes' take its version. */
const PACKAGES = {
  etcd: "etcd",
  "kube-apiserver": "kubernetes-server",
  "kube-controller-manager": "kubernetes-server",
  kubectl: "kubernetes-client",
  helm: "kubernetes-helm=4",
};

export type Programs = Record<keyof typeof PACKAGES, string>;

export interface InstallProgress {
  progress?(line: string): void;
  signal?: AbortSignal;
}

const INSTALLERS = ["micromamba", "mamba", "conda"];

export function onPath(program: string): string | undefined {
  const folders = [process.env.KUBEBUILDER_ASSETS, ...(process.env.PATH ?? "").split(delimiter)];
  return folders.flatMap((folder) => (folder ? [join(folder, program)] : [])).find(existsSync);
}

export async function controlPlanePrograms(options: InstallProgress = {}): Promise<Programs> {
  const found: Record<string, string> = {};
  for (const program of Object.keys(PACKAGES) as (keyof Programs)[])
    found[program] = await findProgram(program, options);
  return found as Programs;
}

export async function findProgram(program: keyof Programs, options: InstallProgress = {}): Promise<string> {
  if (!program.startsWith("kube")) return onPath(program) ?? cachedProgram(program, PACKAGES[program], options);
  const chosen = chosenKubernetes();
  // The PATH may hold any version.
  const found = chosen ? undefined : onPath(program);
  return found ?? cachedProgram(program, `${PACKAGES[program]}=${chosen ?? DEFAULT_KUBERNETES}`, options);
}

/** A program from the cache folder, where its conda-forge package is installed the first time. */
export async function cachedProgram(
  program: string,
  spec: string,
  { progress, signal }: InstallProgress = {},
): Promise<string> {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "lull");
  const prefix = join(cache, spec.replace("=", "-"));
  const path = join(prefix, "bin", program);
  if (existsSync(path)) return path;

  const installer = INSTALLERS.map(onPath).find(Boolean);
  if (!installer) {
    throw new Error(
      `${program} is not in KUBEBUILDER_ASSETS or on the PATH. Install micromamba, mamba or conda, and lull will fetch it ` +
        `from conda-forge; or put ${Object.keys(PACKAGES).join(", ")} on the PATH.`,
    );
  }
  mkdirSync(cache, { recursive: true });
  // Installed beside its place and then moved, so that an interrupted or parallel install leaves no half of a package.
  const scratch = mkdtempSync(join(cache, "installing-"));
  const began = Date.now();
  progress?.(`installing ${spec} from conda-forge into ${cache} (first run only)`);
  const ticker = setInterval(
    () => progress?.(`  still installing ${spec}: ${Math.round((Date.now() - began) / 1000)} s`),
    5000,
  );
  try {
    const channel = ["--override-channels", "--channel", "conda-forge"];
    const args = ["create", "--yes", "--quiet", "--prefix", join(scratch, "env"), ...channel, spec];
    await promisify(execFile)(installer, args, { signal });
    renameSync(join(scratch, "env"), prefix);
  } catch (error) {
    if (!existsSync(path)) throw new Error(`could not install ${spec}: ${messageOf(error).trim().split("\n").at(-1)}`);
  } finally {
    clearInterval(ticker);
    rmSync(scratch, { recursive: true, force: true });
  }
  return path;
}
