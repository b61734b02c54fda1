import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Command } from "commander";
import { RESERVED_NAMES } from "../../shared/api/mistakes.ts";
import { quote } from "../../shared/util/text.ts";
import { packagePath } from "../paths.ts";
import { dependOn } from "../project/dependency.ts";
import { flawInName } from "../project/project.ts";

const TEMPLATE = packagePath("examples/banner");
/** Matches the template's own name, but not the kind Banner as code or kubectl calls it. */
const TEMPLATE_NAME = /(?<=name"?: "|^# |lull-|lull\.)banner\b|\bbanner(?=\.example\.com|:\d)/gm;
/** npm leaves such files out of a package. */
const DOT_FILES = { ".gitignore": "node_modules\ndist\n.lull\n", ".dockerignore": ".git\nnode_modules\ndist\n.lull\n" };

export function newCommand(): Command {
  return new Command("new")
    .description("write a small project with one function of your own, to learn from")
    .argument("<name>", "the project's name, which is also its folder")
    .option("--lull <spec>", "the lull to depend on: a tarball, a folder, a URL or a git address (default: this one)")
    .action(writeProject);
}

async function writeProject(folder: string, { lull = packagePath("") }: { lull?: string }): Promise<void> {
  const dir = resolve(folder);
  const name = basename(dir);
  const flaw = RESERVED_NAMES.includes(name) ? `a part of each install is called ${quote(name)}` : flawInName(name);
  if (flaw) throw new Error(flaw);
  const existed = existsSync(dir);
  if (existed && readdirSync(dir).some((file) => file !== ".git")) throw new Error(`${folder} is not empty`);

  const dependency = await dependOn(lull, dir).catch((error) => {
    rmSync(existed ? join(dir, "vendor") : dir, { recursive: true, force: true });
    throw error;
  });
  const files: Record<string, string> = { ...templateFor(name), ...DOT_FILES };
  const manifest = JSON.parse(files["package.json"] ?? "");
  manifest.dependencies.lull = dependency;
  for (const [path, text] of Object.entries({
    ...files,
    "package.json": `${JSON.stringify(manifest, undefined, 2)}\n`,
  })) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  console.log(`Wrote ${folder}. In it, run:\n\n  npm install\n  npm test\n  npm start`);
}

function templateFor(name: string): Record<string, string> {
  const inFolder = (folder: string): string[] => readdirSync(join(TEMPLATE, folder)).map((file) => `${folder}/${file}`);
  const paths = [
    "package.json",
    "tsconfig.json",
    "vitest.config.ts",
    "Dockerfile",
    "README.md",
    ...["src", "examples"].flatMap(inFolder),
  ];
  return Object.fromEntries(
    paths.map((path) => [path, readFileSync(join(TEMPLATE, path), "utf8").replace(TEMPLATE_NAME, name)]),
  );
}
