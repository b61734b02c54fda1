import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { packagePath } from "../../../cli/paths.ts";
import type { Component } from "../../../scripts/bill/sbom.ts";
import { run, scratchFolder } from "../../support/lull.ts";

const read = (path: string) => readFileSync(packagePath(path), "utf8");

function billIn(dist: string) {
  const sbom = JSON.parse(readFileSync(join(dist, "sbom.cdx.json"), "utf8"));
  const components: Component[] = sbom.components;
  return { sbom, components, notices: readFileSync(join(dist, "THIRD_PARTY_NOTICES.txt"), "utf8") };
}

const { sbom, components, notices } = billIn(packagePath("dist"));
const listed = components.map(({ name, version }) => `${name}@${version}`);

it("lists every package that the unminified bundles name, at its installed version", () => {
  const bundles = ["cli.mjs", "otlp.cjs", "rare.cjs"].map((file) => read(`dist/${file}`)).join("\n");
  // esbuild puts a comment with its path before each module's code.
  const folders = new Set(
    [...bundles.matchAll(/^\/\/ (.*node_modules\/(?:@[^/]+\/)?[^/]+)\//gm)].map(([, path]) => path),
  );
  const named = [...folders].map((folder) => JSON.parse(read(`${folder}/package.json`)));

  expect(named.length).toBeGreaterThan(50);
  expect(listed).toEqual(expect.arrayContaining(named.map(({ name, version }) => `${name}@${version}`)));
  expect(new Set(listed).size).toBe(listed.length);
});

it("lists no tool, and no package that the build cuts out", () => {
  expect(listed.filter((each) => /^(vitest|esbuild|typescript|iconv-lite|mime-db|depd)@/.test(each))).toEqual([]);
});

it("is CycloneDX, with a package URL and a licence for each package", () => {
  const { version } = JSON.parse(read("node_modules/@kubernetes/client-node/package.json"));

  expect(sbom).toMatchObject({ bomFormat: "CycloneDX", specVersion: "1.6", metadata: { component: { name: "lull" } } });
  expect(components.find(({ name }) => name === "@kubernetes/client-node")).toMatchObject({
    purl: `pkg:npm/%40kubernetes/client-node@${version}`,
    licenses: [{ expression: "Apache-2.0" }],
  });
  expect(components.filter(({ licenses }) => !licenses)).toEqual([]);
});

it("has a notice for each package, with its licence's whole text", () => {
  for (const { name, version } of components) expect(notices).toContain(`\n${name} ${version} (`);
  expect(notices).toContain(read("node_modules/express/LICENSE").trim());
});

it("adds helm and its Go modules in the image", async () => {
  const folder = scratchFolder();
  const staged = await run(packagePath("node_modules/.bin/tsx"), [packagePath("scripts/stage.ts"), folder]);
  expect(staged.code, staged.stderr).toBe(0);
  const [image, program] = [billIn(join(folder, "opt/lull/dist")), join(folder, "usr/local/bin/helm")];
  const helm = image.components.at(-1);

  expect(image.components).toEqual([...components, helm]);
  expect((await run(program, ["version", "--short"])).stdout).toContain(helm.version);
  expect(helm).toMatchObject({
    purl: expect.stringMatching(/^pkg:golang\/helm\.sh\/helm\/v4@v4\.\d+\.\d+$/),
    hashes: [{ content: createHash("sha256").update(readFileSync(program)).digest("hex") }],
  });
  expect(helm.components.map(({ purl }) => purl)).toContainEqual(
    expect.stringMatching(/^pkg:golang\/k8s\.io\/client-go@v0\./),
  );
  expect(image.notices.startsWith(notices)).toBe(true);
  expect(image.notices.slice(notices.length)).toMatch(/^helm v4\S+ \(Apache-2\.0\)$[\s\S]*Apache License/m);
});
