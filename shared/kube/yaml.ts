import { type Document, parseAllDocuments, type Tags } from "yaml";
import { messageOf } from "../util/errors.ts";
import { objectsIn } from "./documents.ts";
import type { Manifest } from "./objects.ts";

/** Reads objects as kubectl does: YAML 1.1 or JSON, several documents, and the items of a `List`. */
export function parseObjects(text: string, source: string): Manifest[] {
  const documents = parseAllDocuments(text, { version: "1.1", customTags: kubectlTags });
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
