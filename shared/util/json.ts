import { BadRequest } from "./errors.ts";
import { getOwn, isRecord, sameJson, sortedUnique } from "./values.ts";

/** One place where two JSON values differ. With neither `from` nor `to`, its values are withheld. */
export interface Difference {
  /** A JSON Pointer. */
  path: string;
  from?: unknown;
  to?: unknown;
}

/** Lists the places where two JSON values differ. */
export function differences(from: unknown, to: unknown, path = ""): Difference[] {
  if (sameJson(from, to)) return [];
  if (Array.isArray(from) && Array.isArray(to))
    return (from.length > to.length ? from : to).flatMap((_, i) => differences(from[i], to[i], `${path}/${i}`));
  if (!isRecord(from) || !isRecord(to)) return [{ path, from, to }];
  return sortedUnique([...Object.keys(from), ...Object.keys(to)]).flatMap((key) =>
    differences(getOwn(from, key), getOwn(to, key), `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`),
  );
}

/** Lists the keys that a JSON Pointer goes through. */
export function stepsOf(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Applies a JSON merge patch (RFC 7386), and leaves both arguments as they are. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const merged = new Map(Object.entries(isRecord(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** Parses JSON, and gives undefined for other text. The parser's error is dropped, because it quotes the text. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Parses a request's body. */
export function parseJson(body: unknown, what: string): unknown {
  const value = jsonIn(new TextDecoder().decode(Buffer.isBuffer(body) ? body : undefined));
  if (value === undefined) throw new BadRequest(`${what} is not valid JSON`);
  return value;
}
