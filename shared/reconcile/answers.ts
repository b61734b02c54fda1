import type { Write } from "../api/writes.ts";
import { type FieldPath, firstLack, valueAt } from "../kube/compare.ts";
import { Secret } from "../kube/kinds.ts";
import { type Obj, sameKind } from "../kube/objects.ts";
import { differences, stepsOf } from "../util/json.ts";
import { isRecord } from "../util/values.ts";

/** One field that a write sets. An undefined value removes it. */
type Asked = [path: FieldPath, value: unknown];

/** The API server decides the rest of an object's metadata. */
const WRITABLE_METADATA = ["labels", "annotations", "ownerReferences", "finalizers"];

/** Finds the first field that a write asked for and an object lacks. */
export function lackIn(write: Write, object: Obj): FieldPath | undefined {
  for (const [path, value] of askedBy(write)) {
    if (write.kind.metadataOnly && !("spec" in object) && path[0] !== "metadata") continue;
    const lack = firstLack(value, valueAt(object, path));
    if (lack) return [...path, ...lack];
  }
  return undefined;
}

/** Finds the field for whose sake a write is wanted. That may also be one that it empties or removes. */
export function disputedField(write: Write, object: Obj): FieldPath | undefined {
  const changes = askedBy(write).flatMap(([path, value]) =>
    differences(valueAt(object, path), value ?? undefined)
      // An apply leaves the fields that it does not name.
      .filter(({ to }) => write.op === "patch" || to !== undefined)
      .map((change) => [...path, ...stepsOf(change.path)]),
  );
  return lackIn(write, object) ?? changes[0];
}

function askedBy(write: Write): Asked[] {
  if (write.op === "delete") return [];
  if (write.op === "status") return [[["status"], write.body]];
  const asked: Asked[] = Array.isArray(write.body)
    ? write.body
        .filter(({ op, path }) => ["add", "replace", "remove"].includes(op) && !path.endsWith("/-"))
        .map(({ path, value }) => [stepsOf(path), value])
    : leavesOf(write.body, []);
  // A Secret's `stringData` is stored in `data`, over any key that is there.
  const isOverridden = ([field, key]: FieldPath): boolean =>
    sameKind(write.kind, Secret) &&
    (field === "stringData" || valueAt(write.body, ["stringData", key ?? ""]) !== undefined);
  return asked.filter(([path]) => isWritable(path) && !isOverridden(path));
}

function leavesOf(value: unknown, path: FieldPath): Asked[] {
  return isRecord(value)
    ? Object.entries(value).flatMap(([key, each]) => leavesOf(each, [...path, key]))
    : [[path, value]];
}

function isWritable([field, inner]: FieldPath): boolean {
  return field === "metadata"
    ? WRITABLE_METADATA.includes(`${inner}`)
    : !["apiVersion", "kind", "status"].includes(`${field}`);
}
