import { isUtf8 } from "node:buffer";
import { util } from "lull";
import { ConfigMap, Secret } from "lull/kinds";
import type { ValuesReference } from "../api.ts";
import { ReleaseError } from "../failure.ts";
import type { Inputs } from "./inputs.ts";
import { withText } from "./target-path.ts";
import { documentsIn, readYaml } from "./yaml.ts";

export type Values = Record<string, unknown>;

/** An entry of `valuesFrom`, with the text that it names. */
export interface ValuesText extends ValuesReference {
  text: string;
}

const DEFAULT_KEY = "values.yaml";
const MAX_VALUES_MIB = 2;

/** Reads the text of each entry. It leaves out an optional one whose object or key is missing. */
export async function readValues(references: ValuesReference[], inputs: Inputs): Promise<ValuesText[]> {
  const texts: ValuesText[] = [];
  for (const reference of references) {
    const { kind, name, key = DEFAULT_KEY, optional } = reference;
    const found = await (kind === "Secret" ? inputs.find(Secret, name) : inputs.find(ConfigMap, name));
    const text = found && textIn(found, key, reference);
    if (text !== undefined) texts.push({ ...reference, key, text });
    else if (!optional)
      throw found
        ? new ReleaseError("SourceError", `${kind} ${name} has no key ${util.quote(key)}`)
        : inputs.missing(kind, name);
    if (util.sumOf(texts, (each) => each.text.length) > MAX_VALUES_MIB * 2 ** 20)
      throw new ReleaseError("SourceError", `the values of valuesFrom are over ${MAX_VALUES_MIB} MiB`);
  }
  return texts;
}

function textIn(
  object: Pick<ConfigMap, "data" | "binaryData">,
  key: string,
  { kind, name }: ValuesReference,
): string | undefined {
  const encoded = util.getOwn(kind === "Secret" ? object.data : object.binaryData, key);
  if (encoded === undefined) return util.getOwn(object.data, key);
  const bytes = Buffer.from(encoded, "base64");
  // Decoding would replace the other bytes, and so give the chart a wrong password.
  if (!isUtf8(bytes)) throw new ReleaseError("SourceError", `${kind} ${name}: key ${key} is not UTF-8 text`);
  return bytes.toString();
}

/** Merges the texts in order, and `inline` over them. `secrets` lists the strings and numbers that came from Secrets. */
export async function mergeTexts(
  texts: ValuesText[],
  inline: Values,
  signal: AbortSignal,
): Promise<{ values: Values; secrets: string[] }> {
  const documents = texts.map(({ text, targetPath }) => (targetPath ? [] : documentsIn(text)));
  const parsed = await readYaml(documents.flat(), signal);
  let values: Values = {};
  const secrets = new Set<string>();
  for (const [i, { kind, name, key, targetPath, text }] of texts.entries()) {
    const maps = parsed.splice(0, documents[i]?.length).map((document) => {
      if (document.is === "parsed") return document.value;
      // The parser's words may quote the text.
      const line = /yaml: (line \d+)/.exec(document.why)?.[1];
      const where = `${kind} ${name}: key ${key}`;
      throw new ReleaseError(
        "SourceError",
        `${where} is no YAML map${line ? `, at ${line}` : ", and has no targetPath"}`,
      );
    });
    values = targetPath ? withText(values, targetPath, text) : maps.reduce(mergeValues, values);
    if (kind === "Secret") for (const leaf of leavesOf(targetPath ? text : maps)) secrets.add(leaf);
  }
  return { values: mergeValues(values, inline), secrets: [...secrets] };
}

/** Merges as helm merges two files of values. A null stays, so that it can still remove one of the chart's defaults. */
export function mergeValues(under: Values, over: Values): Values {
  const merged = Object.entries(over).map(([key, value]) => {
    const old = util.getOwn(under, key);
    return [key, util.isRecord(old) && util.isRecord(value) ? mergeValues(old, value) : value];
  });
  return { ...under, ...Object.fromEntries(merged) };
}

function leavesOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  // Go prints a large number with an exponent.
  if (typeof value === "number") return [String(value), ...(value >= 1e6 ? [value.toExponential()] : [])];
  return typeof value === "object" && value ? Object.values(value).flatMap(leavesOf) : [];
}
