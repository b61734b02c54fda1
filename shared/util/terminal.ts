/* Text from the cluster may hold characters that move the cursor, or that turn a line round. */

/** The characters that a terminal acts on, and that JSON and YAML allow as they are. */
export const UNSAFE_IN_QUOTES = /[\u007f-\u009f\p{Bidi_Control}\u2028\u2029]/gu;

/** Text from the cluster, on one line and with nothing that a terminal would act on. */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu, " ");
}

/** As `plain`, for text that keeps its lines. */
export function plainLines(text: string): string {
  return text.split("\n").map(plain).join("\n");
}

/** Escapes those characters in JSON, or in YAML that has them only within double quotes. */
export function escapeUnsafe(text: string): string {
  return text.replace(UNSAFE_IN_QUOTES, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
