import { isRecord, own, sameJson, sortedUnique } from "./values.ts";

/** One place where two JSON values differ. With neither `from` nor `to`, its values are withheld. */
export interface Difference {
  /** A JSON Pointer. */
  path: string;
  from?: unknown;
  to?: unknown;
}

export function differences(from: unknown, to: unknown, path = ""): Difference[] {
  if (sameJson(from, to)) return [];
  if (Array.isArray(from) && Array.isArray(to))
    return (from.length > to.length ? from : to).flatMap((_, i) => differences(from[i], to[i], `${path}/${i}`));
  if (!isRecord(from) || !isRecord(to)) return [{ path, from, to }];
  return sortedUnique([...Object.keys(from), ...Object.keys(to)]).flatMap((key) =>
    differences(own(from, key), own(to, key), `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`),
  );
}

/** The keys that a JSON Pointer goes through. */
export function stepsOf(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}
