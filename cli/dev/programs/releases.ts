export const PROGRAMS = ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm"] as const;

export type Program = (typeof PROGRAMS)[number];

/** A program as its maker publishes it. */
export interface Release {
  program: Program;
  version: string;
  arch: string;
  url: string;
  /** Holds the file's SHA-256: alone, or among lines as `sha256sum` writes them. */
  checksumUrl: string;
  /** The program's path in the file, if that is a `.tar.gz`. */
  member?: string;
}

export type Platform = Pick<NodeJS.Process, "platform" | "arch">;

const ETCD = "3.6.14";
const HELM = "4.2.0";
const KUBERNETES: Record<string, string> = { "1.32": "1.32.3", "1.34": "1.34.3" };
const GO_ARCH: Record<string, string> = { x64: "amd64", arm64: "arm64" };

/** Gives nothing off Linux, the only system for which Kubernetes publishes its servers. */
export function releaseOf(program: Program, kubernetes: string, on: Platform = process): Release | undefined {
  const arch = GO_ARCH[on.arch];
  if (on.platform !== "linux" || !arch) return undefined;
  switch (program) {
    // As in etcd's scripts/release.sh and scripts/release_notes.tpl.txt.
    case "etcd": {
      const folder = `https://github.com/etcd-io/etcd/releases/download/v${ETCD}`;
      const name = `etcd-v${ETCD}-linux-${arch}`;
      const url = `${folder}/${name}.tar.gz`;
      return { program, version: ETCD, arch, url, checksumUrl: `${folder}/SHA256SUMS`, member: `${name}/etcd` };
    }
    // As in Helm's scripts/get-helm-4.
    case "helm": {
      const url = `https://get.helm.sh/helm-v${HELM}-linux-${arch}.tar.gz`;
      return { program, version: HELM, arch, url, checksumUrl: `${url}.sha256`, member: `linux-${arch}/helm` };
    }
    // As on the download page of Kubernetes' website.
    default: {
      const version = KUBERNETES[kubernetes] ?? kubernetes.replace(/^\d+\.\d+$/, "$&.0");
      const url = `https://dl.k8s.io/v${version}/bin/linux/${arch}/${program}`;
      return { program, version, arch, url, checksumUrl: `${url}.sha256` };
    }
  }
}
