import { isTerminating, sortedUnique } from "../../shared/index.ts";
import { type Controller, entriesOf } from "./api.ts";
import { type Unrendered, unrenderedIn } from "./release/replacements.ts";
import { type Release, type ReleaseId, wantedBy } from "./spec.ts";

/** The tenancies and releases that a Controller's spec, status and records name. */
export interface Known {
  root: Controller;
  wanted: { namespaces: string[]; releases: Release[] };
  /** The releases that have records. It is empty unless the pass has listed them. */
  recorded: ReleaseId[];
  unrendered: Unrendered[];
  /** Every tenancy, wanted or not, in name order. */
  namespaces: string[];
}

export function knownTo(root: Controller, recorded: ReleaseId[] = []): Known {
  const wanted = wantedBy(root);
  const namespaces = [...wanted.namespaces, ...entriesOf(root).keys(), ...recorded.map(({ namespace }) => namespace)];
  return { root, wanted, recorded, unrendered: unrenderedIn(root), namespaces: sortedUnique(namespaces) };
}

/** Gives an error if the whole spec was dropped. That is a slip, and no request to remove every tenancy. */
export function droppedSpecErrors({ root, namespaces }: Known): string[] {
  if (root.spec || isTerminating(root) || namespaces.length === 0) return [];
  return ["spec: is missing, so nothing is changed; to remove every tenancy, set spec.tenancies to []"];
}
