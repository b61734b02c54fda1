/** What V8 takes for a value, beside its text. */
const BYTES = { container: 32, slot: 16, text: 16 };

/** Estimates the bytes that a value takes in memory. It follows objects, arrays, maps and sets, which must have no cycle. */
export function estimateBytes(value: unknown): number {
  let bytes = 0;
  for (const open = [value]; open.length > 0; ) {
    const next = open.pop();
    // A text with one character past Latin-1 takes two bytes for each.
    if (typeof next === "string") bytes += BYTES.text + next.length * (/[\u0100-\uffff]/.test(next) ? 2 : 1);
    if (typeof next !== "object" || next === null) continue;
    bytes += BYTES.container;
    for (const part of next instanceof Map || next instanceof Set ? next : Object.values(next)) {
      bytes += BYTES.slot;
      open.push(part);
    }
  }
  return bytes;
}
