import { stripVTControlCharacters, styleText } from "node:util";

export type Colour = "red" | "green" | "yellow" | "dim" | "bold";

/** Colour only on a terminal, and never under NO_COLOR. */
export function paint(colour: Colour, text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR ? styleText(colour, text) : text;
}

/** Text from the cluster, on one line and with nothing that a terminal would act on. */
export function plain(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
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

/** Prints a command's result as JSON if `-o json` was given, and else as `text` gives it. */
export function show<T>({ output }: { output?: string }, result: T, text: (result: T) => string): void {
  console.log(output === "json" ? JSON.stringify(result, undefined, 2) : text(result));
}
