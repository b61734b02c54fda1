import { stripVTControlCharacters, styleText } from "node:util";
import { Document, visit } from "yaml";

const UNSAFE = /[\u007f-\u009f\p{Bidi_Control}\u2028\u2029]/gu;

export type Colour = "red" | "green" | "yellow" | "dim" | "bold";

/** Colour only on a terminal, and never under NO_COLOR. */
export function paint(colour: Colour, text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR ? styleText(colour, text) : text;
}

/** Text from the cluster, on one line and with nothing that a terminal would act on. */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu, " ");
}

/** Gives JSON, with the characters escaped that a terminal would act on and that JSON allows as they are. */
function jsonText(value: unknown): string {
  return JSON.stringify(value, undefined, 2).replace(UNSAFE, escaped);
}

/** Gives one YAML document. Such characters can be escaped only within double quotes. */
export function yamlText(value: unknown): string {
  const document = new Document(JSON.parse(JSON.stringify(value)), { version: "1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      if (String(node.value).search(UNSAFE) >= 0) node.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0 }).replace(UNSAFE, escaped).trimEnd();
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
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
  console.log(output === "json" ? jsonText(result) : output === "yaml" ? `---\n${yamlText(result)}` : text(result));
}
