import { type Document, parseAllDocuments, type Tags } from "yaml";
import { messageOf } from "../util/errors.ts";
import { isRecord } from "../util/values.ts";
import type { Manifest } from "./objects.ts";

/** Reads objects as kubectl does: YAML 1.1 or JSON, several documents, and the items of a `List`. */
export function parseObjects(text: string, source: string, { uniqueKeys = true } = {}): Manifest[] {
  const documents = parseAllDocuments(text, { version: "1.1", customTags: kubectlTags, uniqueKeys });
  return documents.flatMap((document, index) => {
    const [fault] = document.errors;
    // The parser's further lines quote the file, which may hold a Secret.
    if (fault) throw new Error(`${source}: ${fault.message.split("\n")[0]?.replace(/:$/, "")}`);
    const where = `${source}: document ${index + 1}`;
    return objectsIn(expand(document, where), where);
  });
}

/** kubectl keeps as text a date, a time such as `12:30`, and a would-be number with no digits, such as `.` or `e3`. */
function kubectlTags(tags: Tags): Tags {
  return tags.flatMap((tag): Tags => {
    if (typeof tag === "string" || !("test" in tag) || !tag.test) return [tag];
    if (tag.tag.endsWith(":timestamp") || tag.format === "TIME") return [];
    return [tag.tag.endsWith(":float") ? { ...tag, test: new RegExp(`^(?![-+._]*([eE]|$))${tag.test.source}`) } : tag];
  });
}

/** An alias may have no anchor, or expand past the parser's limit. */
function expand(document: Document, where: string): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw new Error(`${where}: ${messageOf(error)}`);
  }
}

function objectsIn(value: unknown, where: string): Manifest[] {
  if (value === null) return [];
  if (!isRecord(value)) throw new Error(`${where} is not a Kubernetes object`);
  if (String(value.kind).endsWith("List") && Array.isArray(value.items)) {
    return value.items.flatMap((item, index) => objectsIn(item, `${where}, item ${index + 1}`));
  }
  const { apiVersion, kind, metadata } = value;
  const required = { apiVersion, kind, "metadata.name": isRecord(metadata) ? metadata.name : undefined };
  for (const [field, text] of Object.entries(required)) {
    if (typeof text !== "string" || text === "") throw new Error(`${where} needs ${field}, as text`);
  }
  return [value as Manifest];
}
