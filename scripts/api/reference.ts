import { compareText } from "../../shared/util/text.ts";
import { type Export, entries } from "./surface.ts";

export const REFERENCE_PATH = "docs/reference/api.md";

const HEAD = `<!-- Generated from the source's comments by \`npm run generate\`. Do not edit. -->

# API

This page lists all that the package exports. Your editor shows each signature, and the comment of each field.
[Write a controller](../guides/write-a-controller.md) shows them at work, and [Declarations and plans](declarations.md) has
the fields of a function, a root and a plan.
`;

const INTRODUCTIONS: Record<string, string> = {
  lull: "This entry has what declares a function, and what a plan is made of.",
  "lull/kinds": "This entry has Kubernetes' own kinds, and what reads their objects.",
  "lull/schema": "This entry has what describes and checks users' input: in a spec, a setting or an admission policy.",
  "lull/testing": "This entry needs vitest, and only a test may import it.",
};
const KIND = /^The kind \w+, and the type of its objects\.$/;

/** Gives the API reference as Markdown. */
export function apiReference(): string {
  return [HEAD, ...[...entries()].map(([entry, exports]) => section(entry, exports))].join("\n");
}

function section(entry: string, exports: Export[]): string {
  const [, namespace] = entry.split(": ");
  const sorted = exports.toSorted((a, b) => compareText(a.name.toLowerCase(), b.name.toLowerCase()));
  const kinds = sorted.filter(({ comment }) => KIND.test(comment));
  const rest = sorted.filter((each) => !kinds.includes(each));
  const parts = [
    namespace ? `### ${namespace}` : `## ${entry}`,
    INTRODUCTIONS[entry],
    kinds.length > 0 &&
      `Each of these is a kind, and the type of its objects: ${kinds.map(({ name }) => `\`${name}\``).join(", ")}.`,
    table(
      "value",
      rest.filter(({ isType }) => !isType),
    ),
    table(
      "type",
      rest.filter(({ isType }) => isType),
    ),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function table(heading: string, exports: Export[]): string {
  const rows = exports.map(({ name, comment }) => `| \`${name}\` | ${comment.replaceAll("|", "\\|")} |`);
  return rows.length > 0 ? [`| ${heading} | meaning |`, "| --- | --- |", ...rows].join("\n") : "";
}
