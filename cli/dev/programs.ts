import { existsSync } from "node:fs";
import type { InstallProgress } from "./programs/cache.ts";
import { cachedProgram, condaClient, condaPath } from "./programs/conda.ts";
import { download, downloadPath } from "./programs/download.ts";
import { mayDownload } from "./programs/mirror.ts";
import { onPath } from "./programs/path.ts";
import { PROGRAMS, type Program, releaseOf } from "./programs/releases.ts";
import { chosenKubernetes, DEFAULT_KUBERNETES } from "./programs/version.ts";

export { cachedProgram, onPath };

export type Programs = Record<Program, string>;

export async function controlPlanePrograms(options: InstallProgress = {}): Promise<Programs> {
  const found: Record<string, string> = {};
  for (const program of PROGRAMS) found[program] = await findProgram(program, options);
  return found as Programs;
}

/** Looks on the PATH and in the cache, and then installs the program from conda-forge or downloads it from its maker. */
export async function findProgram(program: Program, options: InstallProgress = {}): Promise<string> {
  const chosen = chosenKubernetes();
  // The PATH may hold any version.
  const skipsPath = chosen !== undefined && program.startsWith("kube");
  const spec = condaSpec(program, chosen ?? DEFAULT_KUBERNETES);
  const release = releaseOf(program, chosen ?? DEFAULT_KUBERNETES);
  const places = [!skipsPath && onPath(program), release && downloadPath(release), condaPath(program, spec)];
  const found = places.find((path) => path && existsSync(path));
  if (found) return found;
  if (condaClient()) return cachedProgram(program, spec, options);
  if (release && mayDownload()) return download(release, options);

  const missing = skipsPath ? `${chosen} is not in the cache` : "is not in KUBEBUILDER_ASSETS or on the PATH";
  const cures = [
    "Install micromamba, mamba or conda, and lull will fetch it from conda-forge",
    !skipsPath && `put ${PROGRAMS.join(", ")} on the PATH`,
    release && "run lull dev once without LULL_DOWNLOAD_MIRROR=off, and it will download it",
  ];
  throw new Error(`${program} ${missing}. ${cures.filter(Boolean).join("; or ")}.`);
}

function condaSpec(program: Program, kubernetes: string): string {
  return {
    etcd: "etcd",
    "kube-apiserver": `kubernetes-server=${kubernetes}`,
    "kube-controller-manager": `kubernetes-server=${kubernetes}`,
    kubectl: `kubernetes-client=${kubernetes}`,
    helm: "kubernetes-helm=4",
  }[program];
}
