import {
  conflictWith,
  create,
  inSequence,
  notReady,
  type Plan,
  patch,
  ready,
  removeUnchanged,
  resolvedRefs,
  util,
  type Write,
} from "lull";
import { isOrphanWith, isTerminating, Secret } from "lull/kinds";
import { FROM, TO } from "./api.ts";
import type { Observed } from "./observe.ts";

const marksOf = ({ metadata }: Secret): Record<string, string> => ({ [FROM]: metadata.namespace ?? "" });

/** No owner reference reaches across namespaces, so a copy is an ownerless Secret with the very name and marks. */
const isCopy = (secret: Secret, source: Secret): boolean => isOrphanWith(secret, marksOf(source));

export function plan({ source, namesakes, targets }: Observed): Plan {
  // A selector that matches nothing may be a slip of the hand, which is no reason to delete.
  if (targets.length === 0) {
    const unmatched = `${TO} selects no other namespace`;
    const conditions = [notReady("NoNamespaces", `${unmatched}, so any copies stay`), resolvedRefs([unmatched])];
    return { writes: [], status: { conditions }, openEnded: true };
  }

  const byNamespace = new Map(namesakes.map((secret) => [secret.metadata.namespace, secret]));
  const isWanted = ({ metadata }: Secret): boolean => targets.includes(metadata.namespace ?? "");
  const unwanted = namesakes.filter((secret) => isCopy(secret, source) && !isWanted(secret));
  const writes = [
    // Each namespace has its own sequence, so that one that refuses a write holds up no other.
    ...targets.flatMap((namespace) => inSequence(namespace, copyInto(namespace, source, byNamespace.get(namespace)))),
    ...removalsOf(unwanted, `${TO} no longer selects its namespace`),
  ];
  const conflict = conflictWith(namesakes.filter((secret) => isWanted(secret) && !isCopy(secret, source)));
  const settled = conflict ?? ready(`Namespaces with a copy: ${targets.length}`);
  const condition = writes.length > 0 ? notReady("Progressing", "Writing the copies") : settled;
  // After a restore, a namespace or a copy may still be on its way.
  return { writes, status: { conditions: [condition, resolvedRefs([])] }, openEnded: true };
}

/** Plans for a source that is being deleted, or has lost its label. */
export function cleanUp({ source, namesakes }: Observed): Plan {
  const copies = namesakes.filter((secret) => isCopy(secret, source));
  const writes = removalsOf(copies, isTerminating(source) ? "its source was deleted" : "its source lost its label");
  return { writes, finalized: writes.length === 0 };
}

function copyInto(namespace: string, source: Secret, seen: Secret | undefined): Write[] {
  const { apiVersion, kind, type, data = {} } = source;
  const metadata = { namespace, name: source.metadata.name, labels: marksOf(source) };
  if (!seen) return [create(Secret, { apiVersion, kind, metadata, type, data })];
  if (!isCopy(seen, source)) return [];
  if (seen.type !== type) return removalsOf([seen], "its source has another type, which no update can change");
  return util.sameJson(seen.data ?? {}, data) ? [] : [patch(Secret, seen, [{ op: "add", path: "/data", value: data }])];
}

function removalsOf(copies: Secret[], reason: string): Write[] {
  return copies
    .filter((copy) => !isTerminating(copy))
    .flatMap((copy) => inSequence(copy.metadata.namespace ?? "", [removeUnchanged(Secret, copy, reason)]));
}
