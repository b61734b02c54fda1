import { util } from "lull";
import type { ChartFile } from "./archive.ts";

const REFERENCES = ["$ref", "$dynamicRef", "$recursiveRef"];
/** Helm has these built in, and fetches any other `$schema`. */
const KNOWN_DRAFT = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?$/;
/** A JSON string, and the string after it if the first is a key. */
const STRINGS = /("[^"\\]*(?:\\.[^"\\]*)*"?)(?:\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*"?))?/gs;

/** Says whether a file is a schema for which helm would read a URL or one of the pod's files. */
export function refersOutside({ ownPath, content }: ChartFile): boolean {
  if (ownPath !== "values.schema.json") return false;
  for (const [, quotedKey = "", quotedValue] of new TextDecoder().decode(content).matchAll(STRINGS)) {
    if (!quotedValue || !/[$\\]/.test(quotedKey)) continue;
    const [key, value] = [String(util.jsonIn(quotedKey)), String(util.jsonIn(quotedValue))];
    if (key === "$schema" ? !KNOWN_DRAFT.test(value) : REFERENCES.includes(key) && !value.startsWith("#")) return true;
  }
  return false;
}
