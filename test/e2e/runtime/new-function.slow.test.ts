import { appendFileSync, cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { findProgram } from "../../../cli/dev/programs.ts";
import { packagePath } from "../../../cli/paths.ts";
import { run, scratchFolder, startDev } from "../../support/lull.ts";

const page = readFileSync(packagePath("docs/new-function.md"), "utf8");
const blocks = [...page.matchAll(/`(functions\/\S+)`:\n\n```\w+\n(.*?)```/gs)];

it("runs the example of docs/new-function.md, added as that page says", { timeout: 300_000 }, async () => {
  const cwd = scratchFolder();
  for (const path of ["cli", "functions", "scripts", "shared", "package.json", "tsconfig.json"])
    cpSync(packagePath(path), join(cwd, path), { recursive: true });
  symlinkSync(packagePath("node_modules"), join(cwd, "node_modules"));
  for (const [, path, text] of blocks) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    appendFileSync(join(cwd, path), text);
  }
  expect(blocks[0][2].trimEnd().split("\n").length).toBeLessThanOrEqual(30);
  for (const script of ["typecheck", "build"])
    expect(await run("npm", ["run", "--silent", script], { cwd })).toMatchObject({ code: 0, stdout: "" });

  const dev = startDev(["--demo", "--functions", "banner"], [process.execPath, join(cwd, "dist/lull.cjs")]);
  await dev.says(/demo: Banner\/default\/welcome is Ready/);
  const flags = ["--kubeconfig", await dev.kubeconfig(), "--cache-dir", join(cwd, "cache")];
  const kubectl = async (...args: string[]) => run(await findProgram("kubectl"), [...flags, ...args]);
  const shown = async () => (await kubectl("get", "configmap", "welcome", "-o", "jsonpath={.data.text}")).stdout;
  const change = async (kind: string, body: object) =>
    kubectl("patch", kind, "welcome", "--type=merge", "-p", JSON.stringify(body));
  expect(await shown()).toBe("hello");

  expect(await change("configmap", { data: { text: "defaced" } })).toMatchObject({ code: 0 });
  await expect.poll(shown).toBe("hello");
  expect(await kubectl("delete", "configmap", "welcome")).toMatchObject({ code: 0 });
  await expect.poll(shown).toBe("hello");
  await change("banner", { spec: { text: "welcome back" } });
  await expect.poll(shown).toBe("welcome back");
  expect((await change("banner", { spec: { text: " " } })).stderr).toContain("spec.text: must not be blank");
});
