import { type Reader, runtime, util } from "lull";
import { metadataOf, placeOf } from "lull/kinds";
import { ReleaseError } from "../failure.ts";
import type { Chart } from "../helm/charts.ts";
import { withOtherTime } from "../helm/helm2.ts";
import { HelmError, OverLimit } from "../helm/run.ts";
import { blamesApiServer } from "../helm/template.ts";
import { isOperators } from "../release/annotations.ts";
import type { ReleaseRecord } from "../release/record.ts";
import { type Render, refId } from "../release/render.ts";

const READS_AT_ONCE = 4;

/** Says whether a release has no object yet. One that has started may have had a chart with no templates. */
export function holdsNothing(record: ReleaseRecord | undefined): boolean {
  return !record?.started || (record.inventory.length === 0 && Object.keys(record.uids ?? {}).length === 0);
}

/**
 * Renders a chart as multi-tenancy-operator did, and gives that render if the operator has made any of its objects.
 * A second render shows which values are random, and so cannot be the same as the live ones.
 */
export async function operatorsRender(
  chart: Chart,
  renderAsOperator: (chart: Chart) => Promise<Render>,
  applier: Reader,
): Promise<Render | undefined> {
  const render = await renderAsOperator(chart).catch(unlessTransient);
  const found = await util.mapLimit(render?.objects ?? [], READS_AT_ONCE, ({ kind, body }) =>
    applier.get(metadataOf(kind), placeOf(body)),
  );
  if (!render || !found.some((live) => live && isOperators(live))) return undefined;

  const other = await renderAsOperator({ ...chart, tree: withOtherTime(chart.tree) }).catch(unlessTransient);
  const bodies = new Map((other ?? (await renderAsOperator(chart))).objects.map((item) => [refId(item), item.body]));
  const objects = render.objects.map((item) => {
    const apart = util.differences(item.body, bodies.get(refId(item)) ?? item.body);
    return apart.length > 0
      ? { ...item, varying: apart.map(({ path }) => runtime.fieldText(util.stepsOf(path))) }
      : item;
  });
  return { ...render, objects };
}

/** A chart that fails in this way was not the operator's. If it fails as any other chart too, that render reports it. */
function unlessTransient(error: unknown): undefined {
  const isCharts = error instanceof HelmError && !(error instanceof OverLimit) && !blamesApiServer(error.message);
  if (isCharts || error instanceof ReleaseError) return undefined;
  throw error;
}
