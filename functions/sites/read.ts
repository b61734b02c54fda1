import type { Cause } from "lull";
import { conditionOf, type GroupKind, nameOf, type Obj, sameKind, withoutFields } from "lull/kinds";

/** The page size for whole Nodes, Pods and Deployments. It is small because a page is in memory three times over. */
export const PAGE_SIZE = 100;
/** The options for looking names up among thousands of such objects. */
export const AMONG_MANY = { few: 50, pageSize: PAGE_SIZE };

/** Keeps only an object's identity, version, labels and owners, to save memory. */
export function bare({ apiVersion, kind, metadata: { annotations: _annotations, ...metadata } }: Obj): Obj {
  return withoutFields({ apiVersion, kind, metadata });
}

export function readyReason(root: Obj): string | undefined {
  return conditionOf(root, "Ready")?.reason;
}

/** Lists the names that none of the objects has. */
export function missingFrom(objects: Obj[], names: string[]): string[] {
  const found = new Set(objects.map(nameOf));
  return names.filter((name) => !found.has(name));
}

/** Names the objects of one kind whose changes caused a pass. */
export function changedNames(causes: Cause[], kind: GroupKind): string[] {
  return causes.flatMap((cause) => (typeof cause === "object" && sameKind(cause, kind) ? [cause.name] : []));
}

/** Parses an annotation that should hold a JSON object. Anyone may write it, so bad JSON gives no entries. */
export function parseEntries(json = "{}"): [string, unknown][] {
  try {
    return Object.entries(JSON.parse(json));
  } catch {
    return [];
  }
}
