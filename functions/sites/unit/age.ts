import { patch, util, type Write } from "lull";
import { byName, metadataOf, type Obj } from "lull/kinds";
import { NodeUnit } from "./api.ts";

/** Holds a unit's first `creationTimestamp`. Age decides which labels a selector sees, and a restore would lose it. */
export const CREATED_ANNOTATION = "lull.dev/created";

/** Sorts the older unit first. Whatever the annotations say, the order is total. */
export function byFirstCreation(a: Obj, b: Obj): number {
  return util.compareText(createdAt(a), createdAt(b)) || byName(a, b);
}

/** Annotates the units that lack the annotation. */
export function keepAges(units: Obj[]): Write[] {
  return units
    .filter(({ metadata }) => util.getOwn(metadata.annotations, CREATED_ANNOTATION) === undefined)
    .map((unit) =>
      patch(metadataOf(NodeUnit), unit, { metadata: { annotations: { [CREATED_ANNOTATION]: createdAt(unit) } } }),
    );
}

function createdAt({ metadata }: Obj): string {
  return util.getOwn(metadata.annotations, CREATED_ANNOTATION) ?? metadata.creationTimestamp ?? "";
}
