import { util } from "lull";
import { isTerminating } from "lull/kinds";
import { type Controller, entriesOf } from "./api.ts";
import type { Selection } from "./fleet/selection.ts";
import { type Unrendered, unrenderedIn } from "./release/replacements.ts";
import { type Release, type ReleaseId, selectedIn, wantedBy } from "./spec.ts";
import { validateSize } from "./validate.ts";

/** The tenancies and releases that a Controller's spec, status and records name. */
export interface Known {
  root: Controller;
  selection: Selection;
  wanted: { namespaces: string[]; releases: Release[] };
  /** The releases that have records. It is empty unless the pass has listed them. */
  recorded: ReleaseId[];
  unrendered: Unrendered[];
  /** Every tenancy, wanted or not, in name order. */
  namespaces: string[];
}

export function knownTo(
  root: Controller,
  recorded: ReleaseId[] = [],
  selection: Selection = { names: selectedIn(root) },
): Known {
  const wanted = wantedBy(root, selection.names);
  const namespaces = [...wanted.namespaces, ...entriesOf(root).keys(), ...recorded.map(({ namespace }) => namespace)];
  const unrendered = unrenderedIn(root, entriesOf(root), wanted.releases);
  return { root, selection, wanted, recorded, unrendered, namespaces: util.sortedUnique(namespaces) };
}

/** Lists the errors that stop a whole Controller, and that its spec alone does not show. */
export function blockingErrors(known: Known): string[] {
  const { root, selection } = known;
  return [...droppedSpecErrors(known), ...(selection.names.length > 0 ? validateSize(root, selection.names) : [])];
}

/** Gives an error if the spec or its list was dropped. That is a slip, and no request to remove every tenancy. */
export function droppedSpecErrors({ root, wanted, namespaces }: Known): string[] {
  if (root.spec?.tenancies || isTerminating(root)) return [];
  const entries = entriesOf(root);
  const wasListed = (name: string): boolean =>
    !wanted.namespaces.includes(name) && entries.get(name)?.selected === undefined;
  // A restored Controller has no status to show which of its records' namespaces were selected.
  const suspects = root.spec?.namespaceSelector ? [...entries.keys()] : namespaces;
  if (!(root.spec ? suspects.some(wasListed) : namespaces.length > 0)) return [];
  const field = root.spec ? "spec.tenancies" : "spec";
  return [`${field}: is missing, so nothing is changed; to remove every tenancy, set spec.tenancies to []`];
}
