import { messageOf } from "../../shared/util/errors.ts";

/** Parses a flag's value, and names the flag if that fails. */
export function flagValue<V>(flag: string, text: string, parse: (text: string) => V): V {
  try {
    return parse(text);
  } catch (error) {
    throw new Error(`${flag}: ${messageOf(error)}`);
  }
}

/** Collects a flag that may be given more than once. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
