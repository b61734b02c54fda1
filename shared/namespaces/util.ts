export { mapLimit, Slots } from "../util/concurrency.ts";
export { messageOf } from "../util/errors.ts";
export { type Difference, differences, jsonIn, stepsOf } from "../util/json.ts";
export { countValues } from "../util/json-stream.ts";
export { clip, compareText, quote, summarize } from "../util/text.ts";
export {
  canonicalJson,
  earliest,
  getOwn,
  groupBy,
  isRecord,
  sameJson,
  sha256,
  sortedUnique,
  sumOf,
  timestamp,
  uniqueBy,
} from "../util/values.ts";
