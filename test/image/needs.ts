import { condaClient } from "../../cli/dev/programs/conda.ts";
import { onPath } from "../../cli/dev/programs.ts";

/** Each program, with the Debian package that has it. */
const PACKAGES = { buildah: "buildah", runc: "runc", mmdebstrap: "mmdebstrap", ip: "iproute2", unshare: "util-linux" };

/** Lists what this machine lacks to build and run the image. */
export function unmetNeeds(): string[] {
  if (process.platform !== "linux") return ["Linux"];
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (onPath(program) ? [] : [name]));
  return [
    process.getuid?.() !== 0 && "root, to make containers and a network namespace",
    missing.length > 0 && `more programs. On Debian: apt-get install ${missing.join(" ")}`,
    !condaClient() && "micromamba, mamba or conda",
  ].filter((need) => typeof need === "string");
}
