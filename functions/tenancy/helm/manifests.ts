import { util } from "lull";
import { type Manifest, objectsIn } from "lull/kinds";
import { ReleaseError } from "../failure.ts";
import { HOOK } from "../release/render.ts";
import { MAX_DOCUMENTS, readYaml } from "./yaml.ts";

/** A YAML document, with the path of the chart's file that gave it. */
export interface Document {
  source: string;
  text: string;
}

export interface SourcedManifest {
  source: string;
  body: Manifest;
}

/** Splits what `helm template` prints. No document holds the separator, since helm has split each template at it. */
export function documentsOf(output: string): Document[] {
  const [, ...parts] = `\n${output}`.split(/(?<=\n)---\n# Source: /, MAX_DOCUMENTS + 3);
  return parts.map((part) => {
    const end = part.indexOf("\n");
    return { source: part.slice(0, end), text: part.slice(end + 1) };
  });
}

export async function manifestsIn(documents: Document[], signal: AbortSignal): Promise<SourcedManifest[]> {
  const parsed = await readYaml(
    documents.map(({ text }) => text),
    signal,
  );
  return parsed.flatMap((document, i) => {
    const source = documents[i]?.source ?? "";
    if (document.is === "malformed") throw new ReleaseError("RenderFailed", `${source}: ${document.why}`);
    if (Object.keys(document.value).length === 0 || isOnlyTest(document.value)) return [];
    try {
      return objectsIn(document.value, `${source}: a document`).map((body) => ({ source, body }));
    } catch (error) {
      throw new ReleaseError("RenderFailed", util.messageOf(error));
    }
  });
}

/** lull runs no tests. Helm's `--skip-tests` would also drop a test that is a hook of another event too. */
function isOnlyTest({ metadata }: Record<string, unknown>): boolean {
  const events =
    util.isRecord(metadata) && util.isRecord(metadata.annotations) ? metadata.annotations[HOOK] : undefined;
  return typeof events === "string" && events.split(",").every((each) => /^test(-success)?$/i.test(each.trim()));
}
