import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { controlPlanePrograms } from "../../cli/dev/programs.ts";
import { LULL_BIN, packagePath } from "../../cli/paths.ts";
import "../support/no-downloads.ts";
import { buildBases, type Image, withImage } from "./build.ts";
import { unmetNeeds } from "./needs.ts";

/* `npm run test:image`: builds lull's image and a new project's, and runs the checks of each. Further arguments go to vitest. */

/** What the checks are given, as JSON in LULL_TEST_IMAGE. */
export interface Subject extends Image {
  /** A folder for the containers' files. */
  scratch: string;
  /** Where runc keeps their state. */
  state: string;
}

/** The servers listen on every address, as in a pod, so they get a network that has nothing but loopback. */
async function check(file: string, image: Image): Promise<number> {
  const scratch = mkdtempSync(join(tmpdir(), "lull-image-"));
  const subject: Subject = { ...image, scratch, state: join(scratch, "runc") };
  const vitest = [packagePath("node_modules/.bin/vitest"), "run", "--config", "test/image/vitest.config.ts", file];
  const command = ["--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...vitest, ...process.argv.slice(2)];
  // Ctrl-C reaches vitest too. This process stays to clean up.
  process.on("SIGINT", () => {});
  try {
    const env = { ...process.env, LULL_TEST_IMAGE: JSON.stringify(subject) };
    const [code] = await once(spawn("unshare", command, { env, stdio: "inherit" }), "exit");
    return code ?? 1;
  } finally {
    // A container outlives a runc that was killed.
    const runc = (...args: string[]): string => execFileSync("runc", ["--root", subject.state, ...args]).toString();
    for (const id of runc("list", "--quiet").split("\n").filter(Boolean)) runc("delete", "--force", id);
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Follows a project's README up to its image. */
async function checkProject(): Promise<number> {
  const parent = mkdtempSync(join(tmpdir(), "lull-project-"));
  const dir = join(parent, "banner");
  try {
    execFileSync(process.execPath, [LULL_BIN, "new", dir]);
    execFileSync("npm", ["install"], { cwd: dir, stdio: "inherit" });
    return await withImage(dir, (image) => check("project.checks.ts", image));
  } finally {
    rmSync(parent, { recursive: true, force: true });
  }
}

const needs = unmetNeeds();
for (const need of needs) console.error(`npm run test:image needs ${need}`);
if (needs.length > 0) process.exit(1);

// Nothing can be installed from inside that network.
await controlPlanePrograms({ progress: console.log });
await buildBases();
process.exitCode =
  (await withImage(packagePath(""), (image) => check("lull.checks.ts", image))) || (await checkProject());
