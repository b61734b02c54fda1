import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { cachePath } from "../../cli/dev/programs/cache.ts";
import { cachedProgram } from "../../cli/dev/programs.ts";
import { packagePath } from "../../cli/paths.ts";

/** An image's files, and what it says about running them. */
export interface Image {
  root: string;
  config: { User: string; Env: string[]; Entrypoint: string[]; WorkingDir?: string };
}

/** The stand-ins have the real images' names, so they are kept apart from buildah's usual store. */
const STORE = ["--root", cachePath("image/store"), "--runroot", cachePath("image/run")];
const HOST_CAS = process.env.SSL_CERT_FILE || "/etc/ssl/certs/ca-certificates.crt";
const BUILD = ["build", "--pull-never", "--runtime=runc", "--network=host", `--volume=${HOST_CAS}:/run/host-ca.crt:ro`];
/** Each image that the Dockerfile starts from, with its stage in bases.Dockerfile. */
const BASES = { "mambaorg/micromamba:2": "micromamba", "node:24-slim": "node" };

function buildah(...args: string[]): string {
  return execFileSync("buildah", [...STORE, ...args], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  }).trim();
}

function build(...args: string[]): void {
  execFileSync("buildah", [...STORE, ...BUILD, ...args], { stdio: "inherit" });
}

/** Makes the stand-ins that the Dockerfiles start from. */
export async function buildBases(): Promise<void> {
  const context = cachePath("image/bases");
  mkdirSync(context, { recursive: true });
  if (!existsSync(join(context, "debian.tar"))) {
    const part = join(context, "part.tar");
    execFileSync("mmdebstrap", ["--variant=essential", "--include=passwd", "bookworm", part], { stdio: "inherit" });
    renameSync(part, join(context, "debian.tar"));
  }
  copyFileSync(await cachedProgram("micromamba", "micromamba", { progress: console.log }), join(context, "micromamba"));
  const file = packagePath("test/image/bases.Dockerfile");
  for (const [name, stage] of Object.entries(BASES))
    build("--layers", "--file", file, "--target", stage, "--tag", name, context);
}

/** Builds a folder's Dockerfile, and keeps the result mounted while `use` runs. */
export async function withImage<T>(folder: string, use: (image: Image) => Promise<T>): Promise<T> {
  build("--tag", "lull", folder);
  const container = buildah("from", "--pull-never", "lull");
  try {
    const { config } = JSON.parse(buildah("inspect", "--type", "image", "lull")).OCIv1;
    return await use({ root: buildah("mount", container), config });
  } finally {
    buildah("rm", container);
    buildah("rmi", "lull");
  }
}
