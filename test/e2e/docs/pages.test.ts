import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, it } from "vitest";
import { packagePath } from "../../../cli/paths.ts";
import { FUNCTIONS } from "../../../cli/registry.ts";
import { lull } from "../../support/lull.ts";
import { blocksOf, MANUAL, textOf } from "./pages.ts";

const PAGES = [...MANUAL, "README.md", "CONTRIBUTING.md", "SECURITY.md", "examples/secret-copier/README.md"];
const proseOf = (page: string) => textOf(page).replace(/^ *```.*?^ *```$/gms, "");
const headingsOf = (page: string, marks = "#+") =>
  [...proseOf(page).matchAll(new RegExp(`^${marks} (.*)`, "gm"))].map(([, heading]) => heading);
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

it("has a file and a heading at the end of every link", () => {
  const broken = PAGES.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const isThere = existsSync(packagePath(target)) && (!anchor || headingsOf(target).map(anchorOf).includes(anchor));
      return isThere ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

it("lists every page in the index", () => {
  const index = textOf("docs/README.md");
  expect(MANUAL.filter((page) => !index.includes(`](${relative("docs", page)})`))).toEqual(["docs/README.md"]);
});

it("gives the five functions' pages the same headings", () => {
  const [first, ...others] = FUNCTIONS.map(({ name }) => headingsOf(`docs/reference/${name}.md`, "##"));
  expect(first).toContain("Spec");
  for (const headings of others) expect(headings).toEqual(first);
});

it("has a section for every command", async () => {
  const { stdout } = await lull(["--help"]);
  const commands = [...stdout.split("Commands:")[1].matchAll(/^ {2}(?!help)(\w+)/gm)].map(([, name]) => `lull ${name}`);
  const sections = headingsOf("docs/reference/commands.md", "##").filter((heading) => heading.startsWith("lull "));
  expect(sections.sort()).toEqual(commands.sort());
});

it("shows the examples' own code in the guide to writing a controller", () => {
  const sources = ["banner", "secret-copier"]
    .flatMap((name) => readdirSync(packagePath(`examples/${name}/src`)).map((file) => `examples/${name}/src/${file}`))
    .map(textOf);
  const shown = blocksOf("docs/guides/write-a-controller.md", "ts").filter((block) => !block.includes("testFaults"));
  expect(shown.length).toBeGreaterThan(0);
  expect(shown.filter((block) => !sources.some((source) => source.includes(block)))).toEqual([]);
});
