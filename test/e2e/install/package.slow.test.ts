import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { packagePath } from "../../../cli/paths.ts";
import { lull, run, scratchFolder, startDev } from "../../support/lull.ts";

async function succeed(cwd: string, program: string, ...args: string[]) {
  const { code, stdout, stderr } = await run(program, args, { cwd });
  expect(code, stderr).toBe(0);
  return stdout;
}

/** A repository with the checkout's files as they are now, and nothing built or installed. */
async function freshRepository() {
  const dir = scratchFolder();
  const git = (...args: string[]) =>
    succeed(dir, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args);
  await git("init", "--quiet");
  await git(`--work-tree=${packagePath("")}`, "add", "--all");
  await git("commit", "--quiet", "--no-gpg-sign", "--message", "test");
  await git("checkout", "--quiet", "--force", "HEAD", "--", ".");
  return dir;
}

const SOURCES = {
  async "npm pack's tarball"() {
    const dir = await freshRepository();
    await succeed(dir, "npm", "pack", "--prefer-offline");
    return join(dir, readdirSync(dir).find((file) => file.endsWith(".tgz")) ?? "no tarball");
  },
  "a git URL": async () => `git+file://${await freshRepository()}`,
};

it.each(Object.keys(SOURCES))("works outside the checkout, installed from %s", { timeout: 400_000 }, async (source) => {
  const project = scratchFolder();
  writeFileSync(join(project, "package.json"), "{}");
  await succeed(project, "npm", "install", "--prefer-offline", await SOURCES[source]());
  const installed = join(project, "node_modules/.bin/lull");

  expect(readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["lull"]);
  expect(readdirSync(join(project, "node_modules/lull/dist"))).toEqual(
    expect.arrayContaining(["THIRD_PARTY_NOTICES.txt", "sbom.cdx.json"]),
  );
  expect(await succeed(project, installed, "manifests")).toBe((await lull(["manifests"])).stdout);
  const dev = startDev(["--demo", "--functions", "bundle-state,tenancy"], [installed]);
  await dev.says(/^demo: done/m);
  expect(dev.output).toMatch(/demo: ResourceBundleState\S+ is Ready[\s\S]*demo: Controller\S+ is Ready/);
});
