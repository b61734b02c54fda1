import { patch, takeoverHeld, util, type Write } from "lull";
import { acceptsTakeover, type Obj } from "lull/kinds";
import { Controller, FIELD_MANAGER } from "../api.ts";
import type { Failure } from "../failure.ts";
import { holderOf, isOperators, isOperatorsEntry, isSpared, OLD_MANAGER } from "../release/annotations.ts";
import { isAt, keepingAggregation } from "../release/drift.ts";
import { runsOnce } from "../release/jobs.ts";
import type { ObservedRelease } from "../release/observe.ts";
import { conflictOver } from "../release/ownership.ts";
import type { ReleaseRecord } from "../release/record.ts";
import { liveOf, type Rendered, refId, refText } from "../release/render.ts";
import { withLiveValues } from "../release/secrets.ts";
import { fieldsOfAll } from "./fields.ts";
import { type Merged, mergeLive } from "./merge.ts";

/* A first revision that finds multi-tenancy-operator's objects stores them as they run, and then applies that. */

/** Says whether a record that has not started would take over from the operator. */
export function isTakeover(record: ReleaseRecord, release: ObservedRelease): boolean {
  if (record.started || record.fromHelm) return false;
  return record.render.objects.some((item) => {
    const live = liveOf(release, item);
    // What lull has left behind on purpose does not show that the release runs.
    return live && isOperators(live) && !(holderOf(live) && isSpared(item));
  });
}

/** Names what the chart would change in the operator's release, unless that is accepted. A conflict comes first. */
export function takeoverFailure(record: ReleaseRecord, release: ObservedRelease): Failure | undefined {
  if (!isTakeover(record, release) || acceptsTakeover(release.root)) return undefined;
  const { objects } = record.render;
  if (objects.some((item) => conflictOver(item, liveOf(release, item), release))) return undefined;
  const changes = objects.flatMap((item) => {
    const live = liveOf(release, item);
    if (!live) return runsOnce(item) ? [] : [`create ${refText(item)}`];
    const { differing } = merged(item, live, false);
    return differing.length > 0 ? [`change ${util.summarize(differing, ", ")} of ${refText(item)}`] : [];
  });
  if (changes.length === 0) return undefined;
  const what = `to take over from ${OLD_MANAGER}, lull would ${util.summarize(changes, ", and ")}`;
  const { message } = takeoverHeld(Controller.kind, what, "make the chart and the objects agree");
  return { state: "TakeoverHeld", message };
}

/** Starts a takeover. It runs no hook or Job, and stores each object as it runs, unless a change to it is accepted. */
export function takenOver(record: ReleaseRecord, release: ObservedRelease): ReleaseRecord {
  const [hashes, uids] = [{ ...record.hashes }, { ...record.uids }];
  const [changed, scaled]: [string[], string[]] = [[], []];
  const objects = record.render.objects.map((found): Rendered => {
    const { varying: _, ...item } = found;
    const live = liveOf(release, item);
    // The operator has created all its Jobs, so a missing one has run.
    if (!live && runsOnce(item)) hashes[refId(item)] = "";
    if (!live) return item;
    const { body, differing } = merged(found, live, acceptsTakeover(release.root));
    if (differing.length > 0) {
      changed.push(refId(item));
      // After `handOver` the object has neither the operator's manager nor lull's marks.
      uids[refId(item)] = live.metadata.uid;
    }
    if (isScaled(item, live)) scaled.push(refText(item));
    return { ...item, body };
  });
  const ofScale =
    scaled.length > 0 ? [`the next revision sets the chart's replicas on ${util.summarize(scaled, ", ")}`] : [];
  const render = { ...record.render, objects, warnings: [...(record.render.warnings ?? []), ...ofScale] };
  const progress = { started: true, installed: true, operation: undefined };
  return { ...record, ...progress, render, hashes, uids, fromOperator: { changed } };
}

/** Says whether an accepted takeover has yet to change the object. */
export function isToChange(item: Rendered, live: Obj, record: ReleaseRecord): boolean {
  return record.fromOperator?.changed.includes(refId(item)) === true && !isAt(live, record);
}

/** Gives lull the operator's fields of an object that is to change, since an apply removes only its own manager's. */
export function handOver(item: Rendered, live: Obj | undefined, record: ReleaseRecord): Write | undefined {
  const all = live?.metadata.managedFields ?? [];
  const old = all.find(({ manager }) => manager === OLD_MANAGER);
  if (!live || !old || !isToChange(item, live, record)) return undefined;
  const { "f:spec": spec, ...others } = fieldsOfAll(all.filter(isOperatorsEntry));
  const { "f:replicas": _, ...unscaled } = spec ?? {};
  const fieldsV1 = { ...others, ...(spec && { "f:spec": unscaled }) };
  const entry = { ...old, manager: FIELD_MANAGER, operation: "Apply", fieldsV1 };
  const managedFields = [...all.filter((each) => !isOperatorsEntry(each)), entry];
  return { ...patch(item.kind, live, { metadata: { managedFields } }), independent: true };
}

/** A Secret keeps its values even if they are not random, and a Job stays as it has run. */
function merged(item: Rendered, live: Obj, isAccepted: boolean): Merged {
  const rendered = keepingAggregation(withLiveValues(item, live).body);
  const { varying = [] } = item;
  const { body, differing } = mergeLive(rendered, live, { varying, prefersChart: false });
  if (runsOnce(item) || differing.length === 0) return { body, differing: [] };
  return { body: isAccepted ? mergeLive(rendered, live, { varying, prefersChart: true }).body : body, differing };
}

function isScaled({ body }: Rendered, live: Obj): boolean {
  const [asked, found] = [body.spec, live.spec].map((spec) => (util.isRecord(spec) ? spec.replicas : undefined));
  return typeof asked === "number" && asked !== found;
}
