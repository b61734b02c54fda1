import { escapeUnsafe } from "../util/terminal.ts";
import { crdNameOf, groupOf, type Kind, type NamespacedName } from "./objects.ts";

/** Gives a kubectl command for one object, which a person can paste into a shell whatever the object is called. */
export function kubectl(verb: string, kind: Kind<unknown>, at: NamespacedName, ...flags: string[]): string {
  const resource = groupOf(kind) ? crdNameOf(kind) : kind.plural;
  const scope = at.namespace ? ["-n", at.namespace] : [];
  return ["kubectl", verb, `${resource}/${at.name}`, ...scope, ...flags].map(shellWord).join(" ");
}

/** Gives the command for a merge patch, or for a JSON Patch if `body` is an array. */
export function kubectlPatch(kind: Kind<unknown>, at: NamespacedName, body: object): string {
  const type = Array.isArray(body) ? "json" : "merge";
  return kubectl("patch", kind, at, `--type=${type}`, "-p", escapeUnsafe(JSON.stringify(body)));
}

/** Gives the steps of a JSON Patch that remove some items of a list, and fail if the list has changed there. */
export function removalSteps<T>(path: string, items: T[], isRemoved: (item: T) => boolean): object[] {
  const found = [...items.entries()].filter(([, item]) => isRemoved(item));
  return found.reverse().flatMap(([i, value]) => [
    { op: "test", path: `${path}/${i}`, value },
    { op: "remove", path: `${path}/${i}` },
  ]);
}

function shellWord(word: string): string {
  return /^[\w./:=@,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
