import type { ManagedFields, Obj } from "../kube/objects.ts";
import { mergePatch } from "../util/json.ts";
import { isRecord } from "../util/values.ts";

/*
 * Server-side apply removes only the fields that its manager alone owns. So it cannot switch between fields that exclude
 * each other if the old one is a default or another manager's. `kubectl apply` can.
 */

/** Matches the API server's refusal of two such fields. */
export const EXCLUSIVE_ERROR = /may not be specified when|may not specify more than 1|only allowed for updateStrategy/;

/** The fields that exclude others, by the name of the map or the list that they are in. */
const EXCLUSIVE: [parent: RegExp, field: RegExp][] = [
  [/^(strategy|updateStrategy)$/, /^rollingUpdate$/],
  [/^volumes$/, /./],
  [/^env$/, /^value(From)?$/],
  [/Probe$|^postStart$|^preStop$/, /^(exec|grpc|httpGet|sleep|tcpSocket)$/],
];

/** A set of fields, as `managedFields` has them. */
export type FieldSet = { [key: string]: FieldSet };

/** Finds the exclusive fields that a live object has and a body does not. */
export function leftoversIn(live: unknown, body: unknown, parent = ""): FieldSet | undefined {
  let found: [string, FieldSet | undefined][] = [];
  if (Array.isArray(live) && Array.isArray(body)) {
    found = body.filter(isRecord).map((item) => {
      const same = live.find((each) => item.name !== undefined && each?.name === item.name);
      return [`k:${JSON.stringify({ name: item.name })}`, leftoversIn(same, item, parent)];
    });
  } else if (isRecord(live) && isRecord(body)) {
    const isExclusive = (key: string): boolean =>
      EXCLUSIVE.some(([name, field]) => name.test(parent) && field.test(key));
    found = Object.entries(live).map(([key, value]) => [
      `f:${key}`,
      (body[key] ?? undefined) === undefined && isExclusive(key) ? {} : leftoversIn(value, body[key], key),
    ]);
  }
  const sets = found.filter((entry): entry is [string, FieldSet] => entry[1] !== undefined);
  return sets.length > 0 ? Object.fromEntries(sets) : undefined;
}

/** Gives the `managedFields` in which `manager` alone owns the leftovers, so that its next apply removes them. */
export function claiming(live: Obj, leftovers: FieldSet, manager: string): ManagedFields[] {
  const isOwn = (entry: ManagedFields): boolean => entry.manager === manager && entry.operation === "Apply";
  const entries = live.metadata.managedFields ?? [];
  const own = entries.find(isOwn) ?? {
    manager,
    operation: "Apply",
    apiVersion: live.apiVersion,
    fieldsType: "FieldsV1",
  };
  return [
    { ...own, fieldsV1: mergePatch(own.fieldsV1, leftovers) as object },
    ...entries
      .filter((entry) => !isOwn(entry))
      .map((entry) => ({ ...entry, fieldsV1: minus(entry.fieldsV1 as FieldSet, leftovers) })),
  ];
}

function minus(set: FieldSet = {}, removed: FieldSet): FieldSet {
  const kept = Object.entries(set).flatMap(([key, inner]): [string, FieldSet][] => {
    const gone = removed[key];
    if (!gone) return [[key, inner]];
    const rest = Object.keys(gone).length > 0 ? minus(inner, gone) : {};
    return Object.keys(rest).length > 0 ? [[key, rest]] : [];
  });
  return Object.fromEntries(kept);
}

/** Gives the body as a merge patch that also removes the leftovers. A merge patch replaces each list whole. */
export function withNulls(body: unknown, leftovers: FieldSet): unknown {
  if (!isRecord(body)) return body;
  const changed = Object.entries(leftovers).map(([key, inner]) => [
    key.slice(2),
    Object.keys(inner).length > 0 ? withNulls(body[key.slice(2)], inner) : null,
  ]);
  return { ...body, ...Object.fromEntries(changed) };
}
