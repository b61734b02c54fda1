import { util } from "lull";
import type { Release } from "../spec.ts";

/* `dependsOn` names releases of the same tenancy. Several charts may share a release name, which then means them all. */

/** Gives an error for each release name of one tenancy whose `dependsOn` leads into a cycle. */
export function cyclesIn(releases: Release[]): Map<string, string> {
  const byName = util.groupBy(releases, ({ releaseName }) => releaseName);
  const needsOf = (name: string): string[] => byName.get(name)?.flatMap(({ spec }) => spec.dependsOn ?? []) ?? [];
  const isStuck = new Map<string, boolean>();
  function visit(name: string): boolean {
    const known = isStuck.get(name);
    if (known !== undefined) return known;
    // To come back to a name during its own visit is to have found a cycle.
    isStuck.set(name, true);
    const result = needsOf(name).some(visit);
    isStuck.set(name, result);
    return result;
  }
  const stuck = [...byName.keys()].filter(visit);
  const error = `dependsOn: leads into a cycle among ${util.summarize(stuck.toSorted(), ", ")}`;
  return new Map(stuck.map((name) => [name, error]));
}

/** Lists the names in a release's `dependsOn` that no release of its tenancy has. */
export function unknownDependencies({ spec: { dependsOn = [] } }: Release, releases: Release[]): string[] {
  return dependsOn.filter((name) => !releases.some(({ releaseName }) => releaseName === name));
}
