import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parseObjects } from "../../../cli/yaml.ts";
import { lull, scratchFolder } from "../../support/lull.ts";
import { copyExample, edit } from "../../support/project.ts";

const ENTRY = "src/index.ts";
const DECLARED = 'export const pages = defineFunction({ name: "banner", roots: [root] });';

it.each([
  { edits: [ENTRY, "owns: [ConfigMap]", "owns: [ConfigMap"], line: /^src\/index\.ts:\d+:\d+: Expected "\]"/ },
  {
    edits: [ENTRY, '"lull/kinds"', '"lull/kind"'],
    line: /^src\/index\.ts:2:\d+: a function cannot import lull\/kind:/,
  },
  { edits: [ENTRY, "  plan,\n", ""], line: /^src\/index\.ts: function banner: root Banner: it has no plan$/ },
  { edits: [ENTRY, "export const", "const"], line: /it exports no function/ },
  { edits: [ENTRY, "defineFunction({", "({"], line: /its export pages must come from defineFunction/ },
  { edits: [ENTRY, DECLARED, `${DECLARED} export default pages;`], line: /two functions called banner/ },
  { edits: ["package.json", '"banner"', '"system"'], line: /package\.json: the name "system" belongs to lull's own/ },
  { edits: ["package.json", '"banner"', '"my.banner"'], line: /package\.json: the name "my.banner" must be/ },
  { edits: ["package.json", "{", ""], line: /package\.json is not a JSON object/ },
])("names a project's mistake in one line: $line", async ({ edits, line }) => {
  const dir = copyExample("banner");
  edit(dir, ...edits);
  const { code, stdout, stderr } = await lull(["manifests", "--project", dir]);
  expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(/^lull: .*\n$/) });
  expect(stderr.slice("lull: ".length, -1)).toMatch(line);
});

it("gives the same install for files with a BOM and CRLF, a scoped name, and a folder of any name", async () => {
  const [clean, saved] = [copyExample("banner"), copyExample("banner", join(scratchFolder(), `it's "a" $dir #1`))];
  edit(saved, "package.json", '"banner"', '"@acme/banner"');
  for (const path of ["package.json", ENTRY].map((file) => join(saved, file)))
    writeFileSync(path, `\uFEFF${readFileSync(path, "utf8").replaceAll("\n", "\r\n")}`);
  const [expected, found] = await Promise.all([clean, saved].map((dir) => lull(["manifests", "--project", dir])));
  expect(expected.stdout).toContain("name: lull-banner");
  expect(found).toEqual(expected);
});

it("lets only the labelled Secrets and their copies wake the copier, and gives it no admission server", async () => {
  const { stdout } = await lull(["manifests", "--project", copyExample("secret-copier")]);
  const objects = parseObjects(stdout, "manifests");
  const source = objects.find(({ kind, metadata }) => kind === "ApiServerSource" && metadata.name === "namespaced");
  expect(source?.spec.resources.map(({ kind, selector }) => [kind, Object.keys(selector)])).toEqual([
    ["Secret", ["matchLabels"]],
    ["Secret", ["matchExpressions"]],
  ]);
  expect(objects.filter(({ kind }) => /^Deployment|Webhook|^CustomResource/.test(kind))).toEqual([]);
});

it("drops the bundle of a function that has been renamed", async () => {
  const cwd = copyExample("banner");
  expect((await lull(["build"], { cwd })).stdout).toMatch(/^dist\/serve\/banner\.js +\d+ kB$/m);
  edit(cwd, ENTRY, 'name: "banner"', 'name: "pages"');
  await lull(["build", "--project", cwd]);
  expect(readdirSync(join(cwd, "dist/serve")).filter((file) => file.endsWith(".js"))).toEqual([
    "admission.js",
    "pages.js",
  ]);
  rmSync(join(cwd, ENTRY));
  expect((await lull(["build"], { cwd })).stderr).toContain("has no src/index.ts");
});

describe("lull new", () => {
  it.each([
    { args: ["My_Thing"], error: 'the name "My_Thing" must be' },
    { args: ["lull"], error: "belongs to lull's own install" },
    { args: ["proxy"], error: 'a part of each install is called "proxy"' },
    ...["0.1.0", "latest", "npm:lull@1"].map((spec) => ({
      args: ["a", "--lull", spec],
      error: "would be a registry's",
    })),
    { args: ["a", "--lull", "."], error: "holds no lull that has been built" },
  ])("refuses $args, and writes nothing", async ({ args, error }) => {
    const cwd = scratchFolder();
    expect(await lull(["new", ...args], { cwd })).toMatchObject({ code: 1, stderr: expect.stringContaining(error) });
    expect(readdirSync(cwd)).toEqual([]);
  });

  it("leaves a folder that has files alone", async () => {
    const dir = join(scratchFolder(), "mine");
    mkdirSync(join(dir, "notes"), { recursive: true });
    expect((await lull(["new", dir])).stderr).toContain("is not empty");
    expect(readdirSync(dir)).toEqual(["notes"]);
  });

  it("gives the install and the API group the project's name", async () => {
    const [dir, spec] = [join(scratchFolder(), "shop-signs"), "git+https://git.example.com/lull.git#v1"];
    await lull(["new", dir, "--lull", spec]);
    expect(JSON.parse(readFileSync(join(dir, "package.json"), "utf8")).dependencies).toEqual({ lull: spec });
    expect(existsSync(join(dir, "vendor"))).toBe(false);
    const { stdout } = await lull(["manifests", "--project", dir]);
    for (const text of ["banners.shop-signs.example.com", "namespace: lull-shop-signs", "image: shop-signs:0.1.0"])
      expect(stdout).toContain(text);
    expect(stdout).not.toMatch(/lull-system|lull\.banner/);
  });
});
