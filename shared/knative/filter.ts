import { UNWATCHED_NAMESPACES } from "../api/install.ts";
import type { Change, Interest } from "../api/watches.ts";
import { isDnsLabel } from "../kube/names.ts";
import { compareText } from "../util/text.ts";
import { groupBy } from "../util/values.ts";

/** The events that a filter passes, as a set of `Kind change namespace`, where `*` is every namespace. */
export type Coverage = ReadonlySet<string>;

const CHANGES: Change[] = ["add", "update", "delete"];
const EVERYWHERE = "*";
/** Every pass reads the filter, and etcd refuses one of about 23,000 names. */
const MAX_NAMESPACES = 500;
const TYPE_PREFIX = "dev.knative.apiserver.ref.";
const TERM = /^\(\(kind IN \(([^)]*)\)\) AND \(namespace (IN|NOT IN) \(([^)]*)\)\)(?: AND \(type IN \(([^)]*)\)\))?\)$/;

export function coverageOf(interests: Interest[]): Coverage {
  return new Set(
    interests.flatMap(({ kind, namespace, on = CHANGES }) => {
      // A namespace from a spec is users' text. One that cannot exist has no events, and must not reach the expression.
      if (namespace !== undefined && (!isDnsLabel(namespace) || UNWATCHED_NAMESPACES.includes(namespace))) return [];
      return on.map((change) => `${kind.kind} ${change} ${(kind.namespaced && namespace) || EVERYWHERE}`);
    }),
  );
}

function everywhere(entry: string): string {
  return entry.replace(/\S+$/, EVERYWHERE);
}

export function covers(have: Coverage, wanted: Coverage): boolean {
  return [...wanted].every((entry) => have.has(entry) || have.has(everywhere(entry)));
}

export function union(coverages: Coverage[]): Coverage {
  return new Set(coverages.flatMap((each) => [...each]));
}

/** One CESQL expression, the same for equal coverage. Every term is bracketed, since AND binds no tighter than OR. */
export function toCesql(coverage: Coverage): string {
  const wide = widened(coverage);
  const entries = [...wide].filter((entry) => entry === everywhere(entry) || !wide.has(everywhere(entry)));
  const rows = entries.map((entry) => entry.split(" "));
  // Fold changes, then namespaces, then kinds, so that a namespace is spelled out as seldom as it can be.
  const terms = fold(fold(fold(rows, 1), 2), 0).map(([kinds = "", changes = "", namespaces = ""]) => {
    const where =
      namespaces === EVERYWHERE ? `NOT IN ${list(UNWATCHED_NAMESPACES)}` : `IN ${list(namespaces.split(","))}`;
    const types = changes.split(",").map((change) => TYPE_PREFIX + change);
    const when = types.length < CHANGES.length ? ` AND (type IN ${list(types)})` : "";
    return `((kind IN ${list(kinds.split(","))}) AND (namespace ${where})${when})`;
  });
  return terms.sort(compareText).join(" OR ");
}

/** Takes every namespace for a kind that is wanted in too many to spell out. */
function widened(coverage: Coverage): Coverage {
  const byKind = groupBy(coverage, (entry) => entry.slice(0, entry.indexOf(" ")));
  return new Set(
    [...byKind.values()].flatMap((entries) => {
      const named = entries.filter((entry) => !coverage.has(everywhere(entry)));
      const namespaces = new Set(named.map((entry) => entry.slice(entry.lastIndexOf(" "))));
      return namespaces.size > MAX_NAMESPACES ? entries.map(everywhere) : entries;
    }),
  );
}

/** Joins the rows that differ only in one column. `*` is never joined with a name. */
function fold(rows: string[][], column: number): string[][] {
  const groups = groupBy(rows, (row) => row.with(column, row[column] === EVERYWHERE ? EVERYWHERE : "").join(" "));
  return [...groups.values()].map((group) => {
    const cells = group.map((row) => row[column]);
    return (group[0] ?? []).with(column, cells.sort().join(","));
  });
}

function list(values: string[]): string {
  return `(${values.map((value) => `'${value}'`).join(", ")})`;
}

/** Reads back what `toCesql` wrote. A term in any other form covers nothing. */
export function fromCesql(expression: string): Coverage {
  const values = (text: string): string[] => text.split(", ").map((value) => value.slice(1, -1));
  return new Set(
    expression.split(" OR ").flatMap((term) => {
      const [, kinds, operator, namespaces = "", types] = TERM.exec(term) ?? [];
      if (kinds === undefined) return [];
      const changes = types ? values(types).map((type) => type.slice(TYPE_PREFIX.length)) : CHANGES;
      const places = operator === "IN" ? values(namespaces) : [EVERYWHERE];
      return values(kinds).flatMap((kind) =>
        changes.flatMap((change) => places.map((place) => `${kind} ${change} ${place}`)),
      );
    }),
  );
}
