import { isTerminating } from "../../shared/index.ts";
import { type ChartMessage, type Controller, entriesOf, type TenancyStatus } from "./api.ts";
import { listedReleases, type ReleaseId } from "./spec.ts";

/*
 * A mistyped name removes one release and adds another that cannot be rendered. So a removed release stays while an
 * entry that came with its removal, or later, has no revision and shares its namespace or its name.
 */

export interface Unrendered extends ReleaseId {
  changedIn: number;
}

/** The generation that stands for the edit which added or removed an entry: the first that no walk had finished. */
export function changedIn({ status }: Controller, said: ChartMessage | undefined): number {
  return said?.changedIn ?? (status?.observedGeneration ?? 0) + 1;
}

/** The wanted releases that have no revision in these status entries. */
export function unrenderedIn(root: Controller, entries: Map<string, TenancyStatus> = entriesOf(root)): Unrendered[] {
  return (isTerminating(root) ? [] : listedReleases(root)).flatMap((id) => {
    const said = entries.get(id.namespace)?.chartMessages.find(({ chartName }) => chartName === id.label);
    return said?.revision === undefined ? [{ ...id, changedIn: changedIn(root, said) }] : [];
  });
}

export function replacementOf(
  { root, id, said }: { root: Controller; id: ReleaseId; said?: ChartMessage },
  unrendered: Unrendered[],
): ReleaseId | undefined {
  return unrendered.find(
    (each) => each.changedIn >= changedIn(root, said) && (each.namespace === id.namespace || each.label === id.label),
  );
}
