import { util } from "lull";
import { applierWarnings } from "../applier.ts";
import { masked } from "./masking.ts";
import type { ObservedRelease } from "./observe.ts";
import type { ReleaseRecord } from "./record.ts";
import { secretValuesOf } from "./secrets.ts";

const MAX_WARNING_BYTES = 4096;

/** Lists a release's warnings, for the status and for a dry run, which gives the record that it foresees. */
export function warningsOf({ root, applier, chart, stored }: ObservedRelease, record?: ReleaseRecord): string[] {
  const render = (record ?? (chart?.is === "rendered" ? chart.next : stored?.record))?.render;
  const ofRender = (render?.warnings ?? []).map((each) =>
    masked(util.clip(each, MAX_WARNING_BYTES), secretValuesOf([render])),
  );
  return [...applierWarnings(root, applier), ...ofRender];
}
