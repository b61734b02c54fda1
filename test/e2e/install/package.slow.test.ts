import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { packagePath } from "../../../cli/paths.ts";
import { lull, scratchFolder, startDev, startInBackground } from "../../support/lull.ts";
import { copyExample, edit, succeed } from "../../support/project.ts";
import { blocksOf } from "../docs/pages.ts";

/** A repository with the checkout's files as they are now, and nothing built or installed. */
async function freshRepository() {
  const dir = scratchFolder();
  const git = (...args: string[]) =>
    succeed("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: dir });
  await git("init", "--quiet");
  await git(`--work-tree=${packagePath("")}`, "add", "--all");
  await git("commit", "--quiet", "--no-gpg-sign", "--message", "test");
  await git("checkout", "--quiet", "--force", "HEAD", "--", ".");
  return dir;
}

const env = { npm_config_prefer_offline: "true", npm_config_audit: "false", LULL_FAULTS_ONE_IN: "8" };
const npm = (cwd: string, ...args: string[]) => succeed("npm", args, { cwd, env });

/** Installs lull into an empty folder, and gives its command. */
async function install(spec: string) {
  const home = scratchFolder();
  writeFileSync(join(home, "package.json"), "{}");
  await npm(home, "install", spec);
  const installed = join(home, "node_modules/.bin/lull");
  expect(readdirSync(join(home, "node_modules/lull/dist"))).toEqual(
    expect.arrayContaining(["THIRD_PARTY_NOTICES.txt", "sbom.cdx.json"]),
  );
  expect(await succeed(installed, ["manifests"])).toBe((await lull(["manifests"])).stdout);
  return installed;
}

/** Makes a project with that lull, and runs what `lull new` says to. */
async function startProject(installed: string, ...flags: string[]) {
  const dir = join(scratchFolder(), "banner");
  await succeed(installed, ["new", dir, ...flags]);
  await npm(dir, "install");
  expect(await npm(dir, "test")).toMatch(/Tests +6 passed/);
  const started = startInBackground(["npm", "start"], dir);
  await started.says(/^demo: Banner\/default\/welcome is Ready/m);
  await started.stop();
  return dir;
}

it("runs lull and both examples outside the checkout, from npm pack's tarball", { timeout: 1_200_000 }, async () => {
  const repository = await freshRepository();
  await npm(repository, "pack");
  const tarball = join(repository, readdirSync(repository).find((file) => file.endsWith(".tgz")) ?? "no tarball");
  const installed = await install(tarball);
  const dev = startDev(["--demo", "--functions", "bundle-state,tenancy"], [installed]);
  await dev.says(/^demo: done/m);
  expect(dev.output).toMatch(/demo: ResourceBundleState\S+ is Ready[\s\S]*demo: Controller\S+ is Ready/);
  await dev.stop();

  const dir = await startProject(installed, "--lull", tarball);
  const [ofGuide] = blocksOf("docs/guides/write-a-controller.md", "ts").filter((block) => block.includes("testFaults"));
  writeFileSync(join(dir, "src/faults.test.ts"), ofGuide);
  expect(await npm(dir, "test", "--", "faults", "-t", "killed")).toMatch(/a page \{"replays":[1-9].*"failed":0/);

  for (const folder of ["src", "examples"]) rmSync(join(dir, folder), { recursive: true });
  const { dependencies } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
  edit(copyExample("secret-copier", dir), "package.json", "file:../..", dependencies.lull);
  expect(await npm(dir, "run", "build")).toContain("dist/serve/secret-copier.js");
  await npm(dir, "test");
  const faults = await npm(dir, "run", "test:faults", "--", "-t", "killed|stalled|dropped|restored");
  expect(faults).toMatch(/copies \{"replays":[1-9]\d*,"faults":[1-9]\d*,"missed":\d+,"failed":0/);
});

it("makes a project that depends on the very lull that came from a git URL", { timeout: 1_200_000 }, async () => {
  const dir = await startProject(await install(`git+file://${await freshRepository()}`));
  const { packages } = JSON.parse(readFileSync(join(dir, "package-lock.json"), "utf8"));
  expect(packages["node_modules/lull"].resolved).toMatch(/^file:vendor\/lull-[\d.]+\.tgz$/);
});
