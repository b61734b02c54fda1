import { clip, notReady, type PlannedCondition, ready } from "../../shared/index.ts";
import type { TenancyStatus } from "./api.ts";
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

  const releases = entries.flatMap(({ namespace, chartMessages }) =>
    chartMessages.map((each) => ({ namespace, ...each })),
  );
  const failed = releases.find(({ state }) => isFailure(state));
  if (failed?.state) return notReady(failed.state, `${tally}; see ${failed.chartName} in ${failed.namespace}`);
  const waiting = entries.find(({ state }) => state !== undefined);
  if (waiting?.state) return notReady(waiting.state, `${tally}; namespace ${waiting.namespace} does not exist`);
  const isBare = ({ ready, chartMessages }: TenancyStatus): boolean => !ready && chartMessages.length === 0;
  const underWay = entries.length < total || entries.some(isBare) || releases.some(({ state }) => state !== "Applied");
  return notReady(underWay ? "Progressing" : "WorkloadsNotReady", tally);
}

/** Gives each tenancy an equal share of the status. */
export function fitted(entries: TenancyStatus[], listedCount: number): TenancyStatus[] {
  const share = Math.floor(ENTRIES_BYTES / Math.max(entries.length, listedCount));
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
      errorMessage: each.errorMessage && clip(each.errorMessage, SHORT_ERROR_BYTES),
      warnings: each.warnings && [clip(each.warnings.join("; "), SHORT_ERROR_BYTES)],
    },
  ]);
  return { ...whole, truncated: true, chartMessages, replicationControllerStatus, podStatus };
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value)) + 1;
}
