import { isTerminating } from "lull/kinds";
import type { Controller } from "../api.ts";
import { SUSPENDED } from "../fleet/gates.ts";
import { isSameRelease, listedReleases, type Origin, tenanciesIn } from "../spec.ts";
import type { ObservedRelease } from "./observe.ts";

/** What becomes of a release that the spec no longer has. `why` says why its record is deleted, or why it waits. */
export type ReleaseRemoval = { is: "prune" | "leave"; why: string } | { is: "wait"; why: string; polls: boolean };

export function removalOf(release: ObservedRelease): ReleaseRemoval {
  const { root, stored, adopter, replacement } = release;
  if (release.namespaceState === "protected")
    return { is: "leave", why: `${whyRemoved(root)}, and its namespace is protected, so only its record goes` };
  if (isDeselected(release))
    return { is: "leave", why: "spec.namespaceSelector no longer matches the namespace, so only the record goes" };
  if (release.suspended) return { is: "wait", why: `kept while ${SUSPENDED}`, polls: false };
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
  const dropped = droppedList(release);
  if (dropped)
    return { is: "wait", why: `kept since ${dropped} is missing: to remove it, set that to []`, polls: false };
  return { is: "prune", why: whyRemoved(root, stored?.record.origin) };
}

function isDeselected({ tenancyIs, stored }: ObservedRelease): boolean {
  return tenancyIs === "deselected" || (tenancyIs === "removed" && stored?.record.origin === "namespaceSelector");
}

/** Names the list that had the release's entry, if the whole list was dropped. That is no request to delete. */
function droppedList({ root, id, tenancyIs, stored }: ObservedRelease): string | undefined {
  if (isTerminating(root) || tenancyIs === "removed" || stored?.record.operation === "delete") return undefined;
  if (stored?.record.origin) return root.spec?.charts ? undefined : "spec.charts";
  const entries = tenanciesIn(root).filter(({ namespace }) => namespace === id.namespace);
  if (tenancyIs === "selected" && !root.spec?.tenancies) return "spec.tenancies";
  return entries.length > 0 && entries.every(({ charts }) => !charts) ? "the tenancy's charts" : undefined;
}

export function whyRemoved(root: Controller, origin?: Origin): string {
  if (isTerminating(root)) return "the Controller is being deleted";
  return `the release was removed from ${origin ? "spec.charts or spec.tenancies" : "spec.tenancies"}`;
}

/**
 * Says whether a release's `deletionPolicy` is Orphan. A terminating Controller still has the entry. Otherwise the
 * record or the status tells, and either is enough, since a pass that read an older spec can overwrite the record.
 */
export function isOrphaned({ root, id, stored, storedStatus }: ObservedRelease): boolean {
  const entry = listedReleases(root).find((each) => isSameRelease(each, id));
  return (entry ? [entry.spec] : [stored?.record, storedStatus]).some((each) => each?.deletionPolicy === "Orphan");
}
