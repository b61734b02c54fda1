import { isFixed } from "../api.ts";
import type { FunctionDef } from "../define.ts";
import { BadRequest } from "../http/problem.ts";
import type { Key, Kind } from "../kube/objects.ts";
import { isDnsLabel, quote } from "../model/names.ts";
import { isRecord } from "../model/values.ts";

/** A well-formed request about something that this function does not handle. */
export class NotMine extends BadRequest {}

export function rootKinds(fn: FunctionDef): Kind<unknown>[] {
  return fn.roots.map(({ kind }) => kind);
}

/** Every kind whose events the function handles. */
export function declaredKinds(fn: FunctionDef): Kind<unknown>[] {
  return [...rootKinds(fn), ...(fn.members ?? []).flatMap(({ kinds }) => kinds)];
}

/** Turns what a request says into a key of one of `kinds`, or throws why it is none. */
export function parseKey(value: unknown, kinds: Kind<unknown>[]): Key {
  if (!isRecord(value) || typeof value.kind !== "string") throw new BadRequest("the object's kind is missing");
  const kind = kinds.find(
    (each) => each.kind === value.kind && (value.apiVersion ?? each.apiVersion) === each.apiVersion,
  );
  if (!kind) {
    const given = typeof value.apiVersion === "string" ? `${value.apiVersion} ${value.kind}` : value.kind;
    throw new NotMine(
      `unknown kind ${quote(given)}: expected ${[...new Set(kinds.map((each) => each.kind))].join(", ")}`,
    );
  }
  if (isFixed(kind)) return { kind: kind.kind, name: kind.kind };

  const { name, namespace } = value;
  if (typeof name !== "string" || name === "") throw new BadRequest(`the ${kind.kind}'s name is missing`);
  if (name.length > 253 || name === "." || /\.\.|[/%\p{Cc}\p{Cs}]/u.test(name))
    throw new BadRequest(`${quote(name)} is not a valid name`);
  if (!kind.namespaced) {
    if (namespace) throw new BadRequest(`${kind.kind} is cluster-scoped, and has no namespace`);
    return { kind: kind.kind, name };
  }
  if (typeof namespace !== "string" || namespace === "")
    throw new BadRequest(`the ${kind.kind}'s namespace is missing`);
  if (!isDnsLabel(namespace)) throw new BadRequest(`${quote(namespace)} is not a valid namespace`);
  return { kind: kind.kind, namespace, name };
}
