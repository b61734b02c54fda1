import { type Document, isAlias, isCollection, isPair, isScalar, parseAllDocuments, type Tags } from "yaml";
import { messageOf } from "../util/errors.ts";
import { sumOf } from "../util/values.ts";
import { objectsIn } from "./documents.ts";
import type { Manifest } from "./objects.ts";

const MAX_EXPANDED_MIB = 32;

/** Reads objects as kubectl does: YAML 1.1 or JSON, several documents, the items of a `List`, and a repeated key. */
export function parseObjects(text: string, source: string): Manifest[] {
  const options = { version: "1.1", customTags: kubectlTags, uniqueKeys: false } as const;
  const documents = parseAllDocuments(text.replace(/\r\n?/g, "\n"), options);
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

/** An alias may have no anchor, or expand past the limit. */
function expand(document: Document, where: string): unknown {
  try {
    if (expandedSize(document) > MAX_EXPANDED_MIB * 2 ** 20)
      throw new Error(`it is over ${MAX_EXPANDED_MIB} MiB once its aliases are expanded`);
    return document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    throw new Error(`${where}: ${messageOf(error)}`);
  }
}

/** Gives about the length of a document as JSON, without expanding it. An alias inside its own anchor has no end. */
function expandedSize({ contents }: Document): number {
  const anchors = new Map<string, { size: number }>();
  function sizeOf(node: unknown): number {
    if (isAlias(node)) return anchors.get(node.source)?.size ?? 0;
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (!isScalar(node) && !isCollection(node)) return 0;
    const own = { size: Number.POSITIVE_INFINITY };
    if (node.anchor) anchors.set(node.anchor, own);
    own.size = 3 + (isScalar(node) ? String(node.value).length : sumOf<unknown>(node.items, sizeOf));
    return own.size;
  }
  return sizeOf(contents);
}
