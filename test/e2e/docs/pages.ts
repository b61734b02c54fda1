import { readdirSync, readFileSync } from "node:fs";
import { packagePath } from "../../../cli/paths.ts";

export const textOf = (page: string) => readFileSync(packagePath(page), "utf8");

export const MANUAL = readdirSync(packagePath("docs"), { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".md"))
  .map((path) => `docs/${path}`);

/** The contents of a page's code blocks of one language, but not of those inside a list. */
export const blocksOf = (page: string, language: string) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))].map(([, block]) => block);
