import { clip } from "../../../shared/index.ts";
import type { ObservedRelease } from "./observe.ts";

const MAX_WARNING_BYTES = 4096;

/** Lists a release's warnings, for the status and for a dry run. */
export function warningsOf({ chart, stored }: ObservedRelease): string[] {
  const record = chart?.is === "rendered" ? chart.next : stored?.record;
  return (record?.render.warnings ?? []).map((warning) => clip(warning, MAX_WARNING_BYTES));
}
