import { patch, type Result, util, type Write } from "lull";
import { isTerminating, uidOf } from "lull/kinds";
import { Controller, type TenancyStatus } from "../api.ts";
import { controllerText } from "../release/annotations.ts";
import { listedNamespaces } from "../spec.ts";

/* A backup has no status. So what the status says of a Controller's own namespaces is kept in an annotation too. */

export interface Ledger {
  /** Each uid that the Controller has had. A Namespace is annotated with the one that created it. */
  createdBy: string[];
  own: string[];
  /** Those of its own namespaces in which a release was orphaned. */
  holdOrphans: string[];
}

const LEDGER_ANNOTATION = "lull.dev/namespaces";
const SEQUENCE = "ledger";

export function ledgerOf(root: Controller): Ledger {
  const stored = parsed(root.metadata.annotations?.[LEDGER_ANNOTATION]);
  // A copy of the Controller under another name has the annotation too.
  const { createdBy, own, holdOrphans } = stored.of === controllerText(root) ? stored : parsed();
  return { createdBy: textsIn(createdBy), own: textsIn(own), holdOrphans: textsIn(holdOrphans) };
}

/** Plans the write that brings the ledger up to date. A tenancy that has no entry yet keeps its line. */
export function ledgerWrites(root: Controller, entries: Map<string, TenancyStatus>, results: Result[]): Write[] {
  if (isTerminating(root) || results.some((each) => each.write.sequence === SEQUENCE && hasFailed(each))) return [];
  const old = ledgerOf(root);
  const names = util.sortedUnique([...listedNamespaces(root), ...entries.keys()]);
  const own = names.filter((name) => entries.get(name)?.ownsNamespace ?? old.own.includes(name));
  const holdOrphans = own.filter((name) => entries.get(name)?.holdsOrphans ?? old.holdOrphans.includes(name));
  const createdBy = own.length > 0 ? util.sortedUnique([...old.createdBy, uidOf(root)]) : [];
  const next: Ledger = { createdBy, own, holdOrphans };
  if (util.sameJson(old, next)) return [];
  const text = own.length > 0 ? JSON.stringify({ of: controllerText(root), ...next }) : null;
  return [
    { ...patch(Controller, root, { metadata: { annotations: { [LEDGER_ANNOTATION]: text } } }), sequence: SEQUENCE },
  ];
}

function hasFailed(result: Result): boolean {
  return result.outcome === "refused" || (result.outcome === "done" && result.fight !== undefined);
}

function parsed(text = "{}"): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    return util.isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

function textsIn(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((each) => typeof each === "string") : [];
}
