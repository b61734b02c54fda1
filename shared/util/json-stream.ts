const [QUOTE, BACKSLASH, COMMA, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = Buffer.from('"\\,{}[]');

/** Counts the objects and arrays in JSON text, and the commas between values. Parsing takes memory for each. */
export function countValues(json: Uint8Array): { containers: number; commas: number } {
  let [containers, commas, inString] = [0, 0, false];
  for (let i = 0; i < json.length; i++) {
    const byte = json[i];
    if (byte === BACKSLASH) i++;
    else if (byte === QUOTE) inString = !inString;
    else if (inString) continue;
    else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) containers++;
    else if (byte === COMMA) commas++;
  }
  return { containers, commas };
}

/**
 * Parses a Kubernetes list as it arrives, so that only one item is held at a time. It hands each object of the list's
 * top-level array to `onItem`. A package that does this builds the values in JavaScript, at a tenth of `JSON.parse`'s speed.
 */
export class ListParser {
  readonly #onItem: (item: unknown) => void;
  /** The text around the items, and the part of an item that has come so far. */
  readonly #rest: Buffer[] = [];
  #item: Buffer[] = [];
  #depth = 0;
  #inArray = false;
  #inString = false;
  /** Is 1 if the last chunk ended in the middle of an escape. */
  #skip = 0;

  constructor(onItem: (item: unknown) => void) {
    this.#onItem = onItem;
  }

  write(chunk: Buffer): void {
    let [from, depth, inString, i] = [0, this.#depth, this.#inString, this.#skip];
    for (; i < chunk.length; i++) {
      const byte = chunk[i];
      if (byte === BACKSLASH) i++;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) continue;
      else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
        depth++;
        if (depth === 2 && byte === OPEN_BRACKET) {
          this.#inArray = true;
          this.#rest.push(Buffer.from(chunk.subarray(from, i + 1)));
        }
        if (depth === 3 && this.#inArray) from = i;
      } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
        depth--;
        if (depth === 2 && this.#inArray) this.#endItem(chunk.subarray(from, i + 1));
        if (depth === 1 && this.#inArray) [this.#inArray, from] = [false, i];
      }
    }
    if (!this.#inArray) this.#rest.push(Buffer.from(chunk.subarray(from)));
    else if (depth > 2) this.#item.push(chunk.subarray(from));
    [this.#depth, this.#inString, this.#skip] = [depth, inString, i - chunk.length];
  }

  /** Gives the list with its array empty. It throws if the text was cut short. */
  end(): unknown {
    return JSON.parse(Buffer.concat(this.#rest).toString());
  }

  #endItem(last: Buffer): void {
    const bytes = this.#item.length > 0 ? Buffer.concat([...this.#item, last]) : last;
    this.#item = [];
    this.#onItem(JSON.parse(bytes.toString()));
  }
}
