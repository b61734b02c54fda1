import { util } from "lull";
import { whyNotRolledOut } from "lull/kinds";
import type { ChartMessage, TenancyStatus } from "../api.ts";
import { comparisonOf, whyHeld } from "../fleet/gates.ts";
import { targetOf } from "../fleet/turn.ts";
import { holderOf } from "../release/annotations.ts";
import type { ObservedRelease } from "../release/observe.ts";
import { isOurs } from "../release/ownership.ts";
import type { ReleasePlan } from "../release/plan.ts";
import { isOrphaned } from "../release/removal.ts";
import { otherNamespacesOf } from "../release/render.ts";
import { changedIn } from "../release/replacements.ts";
import { safeError } from "../release/secrets.ts";
import { warningsOf } from "../release/warnings.ts";
import { settingsOf } from "../spec.ts";
import { readyText, workloadsOf } from "../workloads.ts";
import { holdsOrphans, namespaceStateOf, ownsNamespace } from "./namespace.ts";
import type { ObservedTenancy } from "./observe.ts";

const MAX_MESSAGE_BYTES = 320;
const MAX_VERSION_BYTES = 64;

export type PlannedRelease = ReleasePlan & { release: ObservedRelease };

/** Gives a tenancy's entry in the status. */
export function entryOf(tenancy: ObservedTenancy, releases: PlannedRelease[]): TenancyStatus {
  const workloads = releases
    .flatMap(({ release }) => workloadsOf(release, release.stored?.record))
    .sort((a, b) => util.compareText(a.name, b.name) || util.compareText(a.kind.kind, b.kind.kind));
  const namespaceState = namespaceStateOf(tenancy);
  const applied = tenancy.wanted && namespaceState === "active" && releases.every(({ state }) => state === "Applied");
  const unready = releases.flatMap(({ release }) => release.unready ?? []);
  const cause = unready.find(({ failed }) => failed) ?? unready[0];
  const [error] = tenancy.wanted ? tenancy.errors : [];
  const message =
    error ??
    (cause &&
      safeError(
        cause.message,
        releases.map(({ release }) => release.stored?.record.render),
      ));
  return {
    namespace: tenancy.task.namespace,
    ready: applied && workloads.every(({ live }) => live && !whyNotRolledOut(live)),
    state: namespaceState === "missing" ? "NamespaceMissing" : error ? "Invalid" : undefined,
    message: message && util.clip(message, MAX_MESSAGE_BYTES),
    workloadFailed: cause?.failed || undefined,
    ownsNamespace: ownsNamespace(tenancy),
    holdsOrphans: holdsOrphans(tenancy) || undefined,
    selected: tenancy.selected,
    suspended: tenancy.suspended || undefined,
    truncated: false,
    chartMessages: releases.map((each) => chartMessageOf(each, tenancy)),
    replicationControllerStatus: workloads.map(({ kind: { apiVersion, kind }, name, namespace, live }) => ({
      replicationControllerName: name,
      namespace,
      apiVersion,
      kind,
      ready: readyText(live),
    })),
    podStatus: releases.flatMap(({ release }) => release.pods).sort((a, b) => util.compareText(a.podName, b.podName)),
  };
}

function chartMessageOf(
  { state, message, chartMissing, release }: PlannedRelease,
  tenancy: ObservedTenancy,
): ChartMessage {
  const { root, id, wanted, storedStatus, stored, unreadable } = release;
  const known = stored?.record ?? (unreadable && storedStatus);
  const others = stored
    ? otherNamespacesOf([...stored.record.inventory, ...stored.record.render.hooks])
    : storedStatus?.otherNamespaces;
  const warnings = warningsOf(release);
  const { isOutdated } = comparisonOf(release);
  const version = stored ? stored.record.render.chartVersion : unreadable && storedStatus?.chartVersion;
  return {
    chartName: id.label,
    settingMap: wanted ? settingsOf(wanted) : (storedStatus?.settingMap ?? {}),
    errorMessage: message,
    warnings: warnings.length > 0 ? warnings : undefined,
    revision: known?.revision,
    chartVersion: version && util.clip(version, MAX_VERSION_BYTES),
    outdated: isOutdated || undefined,
    heldBecause: isOutdated ? whyHeld(release, tenancy.releases) : undefined,
    target: targetOf(release),
    state,
    chartMissing,
    deletionPolicy: !wanted && isOrphaned(release) ? "Orphan" : known?.deletionPolicy,
    otherNamespaces: others?.length ? others : undefined,
    waitsFor: state === "Conflict" && root.spec?.adoptExisting ? holdersInTheWay(release) : undefined,
    changedIn: wanted && known?.revision !== undefined ? undefined : changedIn(root, storedStatus),
  };
}

function holdersInTheWay(release: ObservedRelease): string[] {
  const others = [...release.live.values()].filter((live) => !isOurs(live, release));
  return util.sortedUnique(others.flatMap((live) => holderOf(live) ?? []));
}
