import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Metafile } from "esbuild";
import { compareText } from "../../shared/util/text.ts";
import { type Part, purlOf } from "./part.ts";

interface Manifest {
  name: string;
  version: string;
  license?: string;
  licenses?: { type: string }[];
  author?: string | { name: string };
}

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(?:(?:mit-|un)?licen[cs]e|copying|copyright|notice|third-?party)(?!.*\.[cm]?[jt]s$)/i;

/** The npm packages that have code in these builds' output. Their paths are relative to `root`. */
export function bundledPackages(metafiles: Metafile[], root: string): Part[] {
  const inputs = metafiles.flatMap(({ outputs }) =>
    Object.values(outputs).flatMap((each) => Object.entries(each.inputs)),
  );
  const folders = new Set(
    inputs.flatMap(([path, input]) => (input.bytesInOutput > 0 && PACKAGE_FOLDER.exec(path)) || []),
  );
  const parts = new Map([...folders].map((folder) => partIn(resolve(root, folder))).map((part) => [part.purl, part]));
  return [...parts.values()].sort((a, b) => compareText(a.purl, b.purl));
}

function partIn(folder: string): Part {
  const manifest: Manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const { name, version, author } = manifest;
  const license = manifest.license ?? manifest.licenses?.map(({ type }) => type).join(" OR ");
  if (!license) throw new Error(`${name} is bundled, and names no licence`);
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && LEGAL_FILE.test(file.name),
  );
  const texts = files.map((file) => readFileSync(join(folder, file.name), "utf8"));
  if (texts.length === 0) {
    const by = typeof author === "object" ? author.name : author;
    texts.push(
      `This package has no licence file. Its package.json names ${license}${by ? `, and the author ${by}` : ""}.`,
    );
  }
  return { type: "library", name, version, purl: purlOf("npm", name, version), license, texts };
}
