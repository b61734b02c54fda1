import { notReady, type PlannedCondition, ready, type staged, stalled, util } from "lull";
import type { ChartMessage, TenancyStatus } from "./api.ts";
import type { Denial } from "./denial.ts";
import { isFailure } from "./failure.ts";

/** The status may take 512 KiB, of which the conditions and the cursor need a little. */
const ENTRIES_BYTES = 508 * 1024;
const SHORT_ERROR_BYTES = 100;

/** Gives Ready. `isSynced` says whether a full sync has finished for this generation. */
export function readyCondition(entries: TenancyStatus[], listed: string[], isSynced: boolean): PlannedCondition {
  const total = new Set([...listed, ...entries.map(({ namespace }) => namespace)]).size;
  const count = entries.filter((entry) => entry.ready).length;
  const tally = `${count} of ${total} tenancies are ready`;
  if (!isSynced) return notReady("Progressing", tally);
  if (count === total) return ready(tally);

  const releases = releasesIn(entries);
  const failed = releases.find(({ state }) => isFailure(state));
  const waiting = entries.find(({ state }) => state !== undefined);
  const invalid = [...releases, ...entries].find(({ state }) => state === "Invalid");
  const first = failed ?? waiting;
  if (first?.state) {
    const message = [tally, ...new Set([first, invalid ?? first].map(failureText))].join("; ");
    return (invalid ? stalled : notReady)(first.state, message);
  }
  const isBare = ({ ready, chartMessages }: TenancyStatus): boolean => !ready && chartMessages.length === 0;
  const underWay = entries.length < total || entries.some(isBare) || releases.some(({ state }) => state !== "Applied");
  const unready = entries.find(({ workloadFailed }) => workloadFailed) ?? entries.find(({ message }) => message);
  return notReady(
    underWay ? "Progressing" : "WorkloadsNotReady",
    unready ? `${tally}; ${failureText(unready)}` : tally,
  );
}

/** What the entries alone do not show of a Controller. */
interface Fleet extends Pick<staged.Staging, "halt"> {
  tenancyCount: number;
  updatedCount: number;
  /** Whether some tenancy has a turn in the rollout, or waits for an upgrade. */
  isStaging: boolean;
  /** Why the selected namespaces could not be listed. */
  forbidden?: string;
  denial?: Denial;
}

/** Gives Ready, from what `readyCondition` says of the entries. */
export function fleetCondition(ofEntries: PlannedCondition, fleet: Fleet): PlannedCondition {
  const { tenancyCount, updatedCount, halt, isStaging, forbidden, denial } = fleet;
  const tally = `${updatedCount} of ${tenancyCount} tenancies are updated`;
  if (halt)
    return (halt.isFinal || ofEntries.stalled ? stalled : notReady)("RolloutHalted", `${halt.message}; ${tally}`);
  if (forbidden) return notReady("Forbidden", `spec.namespaceSelector: ${forbidden}`);
  if (denial && !ofEntries.stalled) return notReady("Forbidden", denial.message);
  if (!isStaging) return ofEntries;
  if (ofEntries.status === "True") return notReady("Progressing", tally);
  return { ...ofEntries, message: `${tally}; ${ofEntries.message}` };
}

export function isUpdated(entry: TenancyStatus | undefined): boolean {
  if (!entry || entry.state) return false;
  return entry.chartMessages.every(({ state, outdated }) => state === "Applied" && !outdated);
}

/** A suspended tenancy is as its spec asks, so it waits for nothing. */
export function isWaiting({ suspended, chartMessages }: TenancyStatus): boolean {
  return !suspended && chartMessages.some(({ outdated }) => outdated);
}

/** Says why a rollout cannot go on. */
export function rolloutFailure(entries: TenancyStatus[]): string | undefined {
  const failed =
    releasesIn(entries).find(({ state }) => isFailure(state)) ?? entries.find((each) => each.workloadFailed);
  return failed && failureText(failed);
}

type ReleaseLine = ChartMessage & { namespace: string };

function releasesIn(entries: TenancyStatus[]): ReleaseLine[] {
  return entries.flatMap(({ namespace, chartMessages }) => chartMessages.map((each) => ({ namespace, ...each })));
}

function failureText(failed: ReleaseLine | TenancyStatus): string {
  const { namespace, state } = failed;
  if ("chartName" in failed) return `see ${failed.chartName} in ${namespace}: ${failed.errorMessage ?? state}`;
  return state === "NamespaceMissing" ? `namespace ${namespace} does not exist` : `in ${namespace}, ${failed.message}`;
}

/** Gives each tenancy an equal share of what the rollout's turns leave of the status. */
export function fitted(entries: TenancyStatus[], listedCount: number, turns?: staged.Turns): TenancyStatus[] {
  const share = Math.floor((ENTRIES_BYTES - (turns ? bytesOf(turns) : 0)) / Math.max(entries.length, listedCount));
  return entries.map((entry) => fit(entry, share));
}

function fit(whole: TenancyStatus, share: number): TenancyStatus {
  let excess = bytesOf(whole) - share;
  if (excess <= 0) return whole;

  /** Goes through the items from the last, and shrinks or drops them until the entry fits. */
  function shed<T>(items: T[], shrink: (item: T) => T[]): T[] {
    const kept = items.toReversed().flatMap((item) => {
      if (excess <= 0) return [item];
      const smaller = shrink(item);
      excess -= bytesOf(item) - (smaller[0] ? bytesOf(smaller[0]) : 0);
      return smaller;
    });
    return kept.reverse();
  }

  const notRunning = shed(whole.podStatus, (pod) => (pod.phase === "Running" ? [] : [pod]));
  const podStatus = shed(notRunning, () => []);
  const replicationControllerStatus = shed(whole.replicationControllerStatus, () => []);
  const bare = shed(whole.chartMessages, (each) => [{ ...each, settingMap: {} }]);
  const chartMessages = shed(bare, (each) => [
    {
      ...each,
      errorMessage: each.errorMessage && util.clip(each.errorMessage, SHORT_ERROR_BYTES),
      warnings: each.warnings && [util.clip(each.warnings.join("; "), SHORT_ERROR_BYTES)],
    },
  ]);
  const message = excess > 0 && whole.message ? { message: util.clip(whole.message, SHORT_ERROR_BYTES) } : {};
  return { ...whole, ...message, truncated: true, chartMessages, replicationControllerStatus, podStatus };
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value)) + 1;
}
