import * as k from "lull/kinds";
import { expect } from "vitest";
import { isMark } from "../../cli/commands/plan/net.ts";
import { asRead } from "../../cli/commands/plan/view.ts";
import { SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { onCode } from "../../shared/kube/reader.ts";
import { type Difference, differences } from "../../shared/util/json.ts";
import { canonicalJson, sortedUnique } from "../../shared/util/values.ts";
import type { TestCluster } from "./cluster.ts";

/* Compares what `lull plan` said with what then happened. */

export type Snapshot = Map<string, k.Obj>;

/** Kubernetes writes these in its own time. */
const OTHERS_PATHS = /^\/metadata\/annotations\/deployment.kubernetes.io~1revision$/;

function isPlumbing({ kind, metadata: { namespace, name } }: k.Obj) {
  const inEachNamespace = ["ConfigMap kube-root-ca.crt", "ServiceAccount default"].includes(`${kind} ${name}`);
  return inEachNamespace || namespace === "kube-system" || namespace === SYSTEM_NAMESPACE;
}

/** Reads users' objects, by name. lull's own kinds come with the defaults of lull's CRDs. */
export async function snapshotOf(cluster: TestCluster, kinds: k.Kind<unknown>[], ignores = (_: k.Obj) => false) {
  const lists = kinds.map(async (kind) =>
    (await cluster.list(kind as k.Kind).catch(onCode(404, []))).map((object) => asRead(kind as k.Kind, object)),
  );
  const objects = (await Promise.all(lists)).flat().filter((object) => !isPlumbing(object) && !ignores(object));
  return new Map(objects.map((object) => [k.keyText(k.keyOf(object)), object])) as Snapshot;
}

function contentOf({ metadata, status: _status, ...content }: k.Obj) {
  const { labels = {}, annotations = {}, ownerReferences, finalizers } = metadata;
  return { ...content, metadata: { labels, annotations, ownerReferences, finalizers } };
}

/** Gives each create, delete and changed field, as a plan's `objects` would. */
function netOf(before: Snapshot, after: Snapshot) {
  return sortedUnique([...before.keys(), ...after.keys()]).flatMap((name) => {
    const [from, to] = [before.get(name), after.get(name)];
    if (from && to && from.metadata.uid === to.metadata.uid)
      return { name, effect: "change", changes: differences(contentOf(from), contentOf(to)) };
    return [from && { name, effect: "delete" }, to && { name, effect: "create" }].filter(Boolean);
  });
}

function linesOf(net, keeps: (change: Difference) => boolean, withValues = false): string[] {
  const lines = net.flatMap(({ name, effect, changes = [] }) =>
    effect === "change"
      ? changes
          .filter((change) => !OTHERS_PATHS.test(change.path) && !change.path.startsWith("/status") && keeps(change))
          .map(({ path, to }) => `change ${name} ${path}${withValues ? ` ${canonicalJson(to ?? null)}` : ""}`)
      : `${effect} ${name}`,
  );
  return lines.sort();
}

export function changesBetween(before: Snapshot, after: Snapshot) {
  const net = netOf(before, after);
  return { changes: linesOf(net, () => true), unmarked: linesOf(net, (change) => !isMark(change)) };
}

interface Comparison {
  kinds: k.Kind<unknown>[];
  ignores?(object: k.Obj): boolean;
}

/**
 * Checks that a plan named each create and delete, and each changed field that is no mark, and no other. The values
 * must be the same too, where the plan shows them. A new Machine's generated name is left out.
 */
export function expectAsPlanned(plan, before: Snapshot, after: Snapshot, { kinds, ignores }: Comparison) {
  const isCompared = ({ apiVersion, kind, namespace, name, body }) => {
    const object =
      before.get(k.keyText({ kind, namespace, name })) ?? body ?? after.get(k.keyText({ kind, namespace, name }));
    const known = object ?? { apiVersion, kind, metadata: { namespace, name } };
    return k.includesKind(kinds, known) && !isPlumbing(known) && !ignores?.(known);
  };
  const said = plan.objects.filter(isCompared).map((each) => ({ ...each, name: k.keyText(each) }));
  const withheld = new Set(said.filter((each) => each.effect === "change" && each.withheld).map(({ name }) => name));
  const [planned, happened] = [said, netOf(before, after)].map((net) => net.filter(({ name }) => !withheld.has(name)));
  const isValue = (change: Difference) => !isMark(change);
  const blurred = (lines: string[]) => lines.map((line) => line.replace(/^(create Machine\/.*-)\w{5}$/, "$1*")).sort();

  expect(blurred(linesOf(planned, isValue))).toEqual(blurred(linesOf(happened, isValue)));
  const isShown = (change: Difference) => isValue(change) && change.to !== undefined;
  const values = linesOf(planned, isShown, true).filter((line) => line.startsWith("change"));
  expect(linesOf(happened, isShown, true)).toEqual(expect.arrayContaining(values));
}
