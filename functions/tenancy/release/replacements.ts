import { type ChartMessage, type Controller, entriesOf, type TenancyStatus } from "../api.ts";
import { type ReleaseId, wantedBy } from "../spec.ts";

/*
 * A mistyped name removes one release and adds another that cannot be rendered. So a removed release stays while an
 * entry that came with its removal, or later, has no revision and shares its namespace or its name.
 */

/** A wanted release that has no revision in the status. */
export interface Unrendered extends ReleaseId {
  changedIn: number;
}

/** Gives the generation of the edit that added or removed an entry: the first that no full sync had finished. */
export function changedIn({ status }: Controller, storedStatus: ChartMessage | undefined): number {
  return storedStatus?.changedIn ?? Math.max(status?.observedGeneration ?? 0, 0) + 1;
}

export function unrenderedIn(
  root: Controller,
  entries: Map<string, TenancyStatus> = entriesOf(root),
  wanted: ReleaseId[] = wantedBy(root).releases,
): Unrendered[] {
  return wanted.flatMap((id) => {
    const storedStatus = entries.get(id.namespace)?.chartMessages.find(({ chartName }) => chartName === id.label);
    return storedStatus?.revision === undefined ? [{ ...id, changedIn: changedIn(root, storedStatus) }] : [];
  });
}

export function replacementOf(
  { root, id, storedStatus }: { root: Controller; id: ReleaseId; storedStatus?: ChartMessage },
  unrendered: Unrendered[],
): ReleaseId | undefined {
  return unrendered.find(
    (each) =>
      each.changedIn >= changedIn(root, storedStatus) && (each.namespace === id.namespace || each.label === id.label),
  );
}
