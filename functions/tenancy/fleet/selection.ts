import { type Context, Forbidden } from "lull";
import { isTerminating, matches, metadataOf, Namespace, type Obj } from "lull/kinds";
import { isProtectedNamespace, PROTECTED_NAMESPACES, type Settings, validateSelector } from "lull/schema";
import { applierOf, type Controller } from "../api.ts";
import { applierFailure, applierStateOf } from "../applier.ts";
import { listedNamespaces, selectedIn } from "../spec.ts";

/** The namespaces that are tenancies only because `spec.namespaceSelector` matches them. */
export interface Selection {
  names: string[];
  /** Why the namespaces could not be listed. The names are then those in the status. */
  forbidden?: string;
}

export async function findSelection(root: Controller, ctx: Context): Promise<Selection> {
  const labels = root.spec?.namespaceSelector;
  if (!labels) return { names: [] };
  const stored = { names: selectedIn(root) };
  // A terminating Controller is observed even if it is invalid.
  if (validateSelector(labels, "").length > 0) return stored;
  const refusal = applierFailure(root, await applierStateOf(root, ctx));
  if (refusal) return { ...stored, forbidden: refusal.message };
  const listed = listedNamespaces(root, []);
  const pick = (each: Obj): string | undefined =>
    isSelectable(each, ctx.settings) && !listed.includes(each.metadata.name) ? each.metadata.name : undefined;
  try {
    return { names: (await ctx.read.as(applierOf(root)).list(metadataOf(Namespace), { labels }, pick)).sort() };
  } catch (error) {
    if (error instanceof Forbidden) return { ...stored, forbidden: error.message };
    throw error;
  }
}

/** Says whether a namespace, which may be gone, has begun or ceased to match since the status was stored. */
export function changesSelection(root: Controller, name: string, live: Obj | undefined, settings: Settings): boolean {
  const selector = root.spec?.namespaceSelector;
  if (!selector || listedNamespaces(root, []).includes(name)) return false;
  const isMatch = live !== undefined && isSelectable(live, settings) && matches(selector, live.metadata.labels);
  return isMatch !== selectedIn(root).includes(name);
}

function isSelectable(namespace: Obj, settings: Settings): boolean {
  return (
    !isTerminating(namespace) && !isProtectedNamespace(namespace.metadata.name, settings.get(PROTECTED_NAMESPACES))
  );
}
