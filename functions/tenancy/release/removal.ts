import { isTerminating } from "../../../shared/index.ts";
import type { Controller } from "../api.ts";
import { isSameRelease, listedReleases } from "../spec.ts";
import type { ObservedRelease } from "./observe.ts";

/** What becomes of a release that the spec no longer has. `why` says why its record is deleted, or why it waits. */
export type ReleaseRemoval = { is: "prune" | "leave"; why: string } | { is: "wait"; why: string; polls: boolean };

export function removalOf(release: ObservedRelease): ReleaseRemoval {
  const { root, stored, adopter, replacement } = release;
  if (release.namespaceState === "protected")
    return { is: "leave", why: `${whyRemoved(root)}, and its namespace is protected, so only its record goes` };
  if (isOrphaned(release)) {
    // Once the record is gone, only the spec or the status can keep the namespace from being deleted.
    return isOrphaned({ ...release, stored: undefined })
      ? { is: "leave", why: "the release's deletionPolicy is Orphan, so only its record goes" }
      : { is: "wait", why: "its deletionPolicy is Orphan, so its objects will stay", polls: true };
  }
  if (stored?.record.fromHelm)
    return { is: "leave", why: `${whyRemoved(root)} while it was being adopted from Helm, so only its record goes` };
  switch (adopter?.is) {
    case "waiting":
      return { is: "leave", why: `Controller ${adopter.name} adopts the release, so only its record goes` };
    case "unreconciled":
      return { is: "wait", why: `kept until lull knows whether Controller ${adopter.name} adopts it`, polls: true };
    case "unauthorized": {
      const why = `kept for Controller ${adopter.name}, whose applier may patch only some of its objects`;
      return { is: "wait", why: `${why}: grant the rest, or remove that Controller's entry`, polls: false };
    }
  }
  if (replacement && stored?.record.started) {
    const why = `kept until ${replacement.label} in ${replacement.namespace}, which may replace it, can be rendered`;
    return { is: "wait", why: `${why}: mend or remove that entry`, polls: false };
  }
  return { is: "prune", why: whyRemoved(root) };
}

export function whyRemoved(root: Controller): string {
  return isTerminating(root) ? "the Controller is being deleted" : "the release was removed from spec.tenancies";
}

/**
 * Says whether a release's `deletionPolicy` is Orphan. A terminating Controller still has the entry. Otherwise the
 * record or the status tells, and either is enough, since a pass that read an older spec can overwrite the record.
 */
export function isOrphaned({ root, id, stored, storedStatus }: ObservedRelease): boolean {
  const entry = listedReleases(root).find((each) => isSameRelease(each, id));
  return (entry ? [entry.spec] : [stored?.record, storedStatus]).some((each) => each?.deletionPolicy === "Orphan");
}
