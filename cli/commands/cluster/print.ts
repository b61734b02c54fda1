import { stripVTControlCharacters, styleText } from "node:util";
import { Document, visit } from "yaml";
import { escapeUnsafe, plain, plainLines, UNSAFE_IN_QUOTES } from "../../../shared/util/terminal.ts";

export { plain };

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the sequences that `paint` writes
const PAINT = /(\u001b\[(?:[12]|22|3\d)m)/;

export type Colour = "red" | "green" | "yellow" | "dim" | "bold";

/** Colour only on a terminal, and never under NO_COLOR. */
export function paint(colour: Colour, text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR ? styleText(colour, text) : text;
}

/** Gives JSON, with the characters escaped that a terminal would act on and that JSON allows as they are. */
function jsonText(value: unknown): string {
  return escapeUnsafe(JSON.stringify(value, undefined, 2));
}

/** Gives one YAML document. Such characters can be escaped only within double quotes. */
export function yamlText(value: unknown): string {
  const document = new Document(JSON.parse(JSON.stringify(value)), { version: "1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      if (String(node.value).search(UNSAFE_IN_QUOTES) >= 0) node.type = "QUOTE_DOUBLE";
    },
  });
  return escapeUnsafe(document.toString({ lineWidth: 0 })).trimEnd();
}

/** Columns as kubectl prints them. The first row is the heading. */
export function table(rows: string[][]): string {
  const width = (cell = ""): number => stripVTControlCharacters(cell).length;
  const widths = (rows[0] ?? []).map((_, i) => rows.reduce((most, row) => Math.max(most, width(row[i])), 0));
  return rows
    .map((row) =>
      row
        .map((cell, i) => cell + " ".repeat((widths[i] ?? 0) - width(cell)))
        .join("   ")
        .trimEnd(),
    )
    .join("\n");
}

/** A length of time in its largest unit, such as `45s` or `3h`. */
export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)}m`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

/** Prints a command's result in the format of `-o`, and without that as `text` gives it. */
export function show<T>({ output }: { output?: string }, result: T, text: (result: T) => string): void {
  console.log(
    output === "json" ? jsonText(result) : output === "yaml" ? `---\n${yamlText(result)}` : harmless(text(result)),
  );
}

/** Keeps only the lines and colours of a report, in case it has text that did not go through `plain`. */
function harmless(report: string): string {
  return report
    .split(PAINT)
    .map((part, i) => (i % 2 === 1 ? part : plainLines(part)))
    .join("");
}
