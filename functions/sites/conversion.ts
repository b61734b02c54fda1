import { util } from "lull";
import type { Obj } from "lull/kinds";
import type { OlderVersion } from "lull/schema";
import { parseEntries } from "./read.ts";
import { SITE_GROUP } from "./schema.ts";

/** Holds, as JSON, the fields that the object's version has no place for. */
export const CONVERSION_ANNOTATION = "lull.dev/conversion";

const SECTIONS = ["spec", "status"] as const;
type Section = (typeof SECTIONS)[number];
type Fields = Partial<Record<Section, string[]>>;

export interface VersionDifferences {
  /** The fields of the spec and the status that v1alpha1 spells in lower case. */
  lowered: string[];
  onlyStored?: Fields;
  onlyOlder?: Fields;
}

interface Direction {
  version: string;
  spelling: Map<string, string>;
  stow: Fields;
  restore: Fields;
}

/** Converts between v1alpha2 and v1alpha1, and loses nothing either way. */
export function converters(differences: VersionDifferences): Pick<OlderVersion, "toStored" | "fromStored"> {
  const { lowered, onlyStored = {}, onlyOlder = {} } = differences;
  const down = new Map(lowered.map((field) => [field, field.toLowerCase()]));
  const up = new Map(lowered.map((field) => [field.toLowerCase(), field]));
  return {
    toStored: (object) => convert(object, { version: "v1alpha2", spelling: up, stow: onlyOlder, restore: onlyStored }),
    fromStored: (object) =>
      convert(object, { version: "v1alpha1", spelling: down, stow: onlyStored, restore: onlyOlder }),
  };
}

function convert(object: Obj, { version, spelling, stow, restore }: Direction): Obj {
  const { annotations: { [CONVERSION_ANNOTATION]: carried, ...annotations } = {}, ...metadata } = object.metadata;
  const stowedBefore = new Map(parseEntries(carried));
  const stowed: Partial<Record<Section, object>> = {};
  const converted: Obj = { ...object, apiVersion: `${SITE_GROUP}/${version}`, metadata };

  for (const section of SECTIONS) {
    const fields = object[section];
    if (!util.isRecord(fields)) continue;
    const leaving = only(fields, (field) => stow[section]?.includes(field));
    const staying = only(fields, (field) => !stow[section]?.includes(field));
    // Anyone may write the annotation, so it can bring back only what this version lacks.
    const returning = only(stowedBefore.get(section), (field) => restore[section]?.includes(field));
    converted[section] = { ...respell(staying, spelling), ...returning };
    if (Object.keys(leaving).length > 0) stowed[section] = leaving;
  }

  if (Object.keys(stowed).length > 0) annotations[CONVERSION_ANNOTATION] = util.canonicalJson(stowed);
  if (Object.keys(annotations).length > 0) converted.metadata = { ...metadata, annotations };
  return converted;
}

function only(fields: unknown, test: (field: string) => boolean | undefined): Record<string, unknown> {
  return util.isRecord(fields) ? Object.fromEntries(Object.entries(fields).filter(([field]) => test(field))) : {};
}

/** Renames fields, also in the items of a renamed list. It never enters a map, whose keys are users' text. */
function respell(fields: Record<string, unknown>, spelling: Map<string, string>): Record<string, unknown> {
  const item = (value: unknown): unknown => (util.isRecord(value) ? respell(value, spelling) : value);
  return Object.fromEntries(
    Object.entries(fields).map(([field, value]) => [
      spelling.get(field) ?? field,
      spelling.has(field) && Array.isArray(value) ? value.map(item) : value,
    ]),
  );
}
