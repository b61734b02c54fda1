import { isSingleton } from "../api/crd.ts";
import { isDnsLabel } from "../kube/names.ts";
import { groupOf, type Key, type Kind, keyFor } from "../kube/objects.ts";
import { BadRequest } from "../util/errors.ts";
import { quote } from "../util/text.ts";
import { isRecord } from "../util/values.ts";

/** A well-formed request about something that this function does not handle. */
export class NotMine extends BadRequest {}

/** Turns what a request says into a key of one of `kinds`, or throws why it is none. */
export function parseKey(value: unknown, kinds: Kind<unknown>[]): Key {
  if (!isRecord(value) || typeof value.kind !== "string") throw new BadRequest("the object's kind is missing");
  const kind = kinds.find(
    (each) =>
      each.kind === value.kind &&
      (value.apiVersion ?? each.apiVersion) === each.apiVersion &&
      (value.group ?? groupOf(each)) === groupOf(each),
  );
  if (!kind) {
    const given = typeof value.apiVersion === "string" ? `${value.apiVersion} ${value.kind}` : value.kind;
    throw new NotMine(
      `unknown kind ${quote(given)}: expected ${[...new Set(kinds.map((each) => each.kind))].join(", ")}`,
    );
  }
  if (isSingleton(kind)) return keyFor(kind, { name: kind.kind });

  const { name, namespace } = value;
  if (typeof name !== "string" || name === "") throw new BadRequest(`the ${kind.kind}'s name is missing`);
  if (name.length > 253 || name === "." || /\.\.|[/%\p{Cc}\p{Cs}]/u.test(name))
    throw new BadRequest(`${quote(name)} is not a valid name`);
  if (!kind.namespaced) {
    if (namespace) throw new BadRequest(`${kind.kind} is cluster-scoped, and has no namespace`);
    return keyFor(kind, { name });
  }
  if (typeof namespace !== "string" || namespace === "")
    throw new BadRequest(`the ${kind.kind}'s namespace is missing`);
  if (!isDnsLabel(namespace)) throw new BadRequest(`${quote(namespace)} is not a valid namespace`);
  return keyFor(kind, { namespace, name });
}

/** Gives a root's key as alarms and events carry it. It needs no group, since a function's root kinds differ in name. */
export function withoutGroup({ kind, namespace, name }: Key): Omit<Key, "group"> {
  return { kind, namespace, name };
}
