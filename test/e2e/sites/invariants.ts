import { controllerOf, Deployment, Node, type Obj } from "lull/kinds";
import {
  annotationId,
  type ItemId,
  labelId,
  taintId,
  UNSCHEDULABLE,
  valueOn,
} from "../../../functions/sites/node/items.ts";
import { type NodeView, viewOf } from "../../../functions/sites/node/view.ts";
import type { TestCluster } from "../../support/cluster.ts";

/**
 * Watches every version of every Node and Deployment, and holds those that lull wrote to its promises:
 *
 * - it creates no Node;
 * - it changes or removes only a value that the record showed, or that it adopted;
 * - whatever it sets is recorded in the same write;
 * - it writes no Deployment that an EDeployment does not control.
 *
 * It tells lull's writes by the proxy's answers, so the cluster needs its proxy. Call `check` before the proxy is reset.
 */
export async function watchInvariants(cluster: TestCluster) {
  const abort = new AbortController();
  const violations: string[] = [];
  const written = new Set<string>();
  const steps: { before?: NodeView; after: NodeView }[] = [];
  const latest = new Map<string | undefined, NodeView>();
  const versionOf = ({ metadata }: Obj) => `${metadata.uid} ${metadata.resourceVersion}`;

  await cluster.watch(
    Node,
    (change, node) => {
      if (change === "delete") return;
      const after = viewOf(node);
      steps.push({ before: latest.get(node.metadata.uid), after });
      latest.set(node.metadata.uid, after);
    },
    { signal: abort.signal },
  );
  const stopListening = cluster.proxy.intercept(async (call, forward) => {
    const watched = call.from === "sites" && call.isWrite && ["nodes", "deployments"].includes(call.resource ?? "");
    const answer = await forward();
    if (!watched || !answer || answer.status >= 300 || call.method === "DELETE") return answer;
    const stored: Obj = JSON.parse(answer.body.toString());
    // A write that changed nothing comes back with the version that it named, which may be another writer's.
    if (call.resource === "nodes" && call.body.includes(`"${stored.metadata.resourceVersion}"`)) return answer;
    if (call.resource === "nodes") written.add(versionOf(stored));
    else if (controllerOf(stored)?.kind !== "EDeployment")
      violations.push(`wrote a foreign ${Deployment.kind} ${call.name}`);
    return answer;
  });

  return {
    /** Ends the watch, and resolves with the promises that were broken. */
    async check() {
      await cluster.until("the watch to see lull's writes", () => {
        const seen = new Set(steps.map(({ after }) => versionOf(after)));
        return [...written].every((version) => seen.has(version));
      });
      stopListening();
      abort.abort();
      const own = steps.filter(({ after }) => written.has(versionOf(after)));
      return [...violations, ...own.flatMap(({ before, after }) => violationsIn(before, after))];
    },
  };
}

function idsOn({ metadata: { labels = {}, annotations = {} }, taints }: NodeView): ItemId[] {
  return [
    ...Object.keys(labels).map(labelId),
    ...Object.keys(annotations).map(annotationId),
    ...taints.map(taintId),
    UNSCHEDULABLE,
  ];
}

function violationsIn(before: NodeView | undefined, after: NodeView) {
  const { name } = after.metadata;
  if (!before) return [`created Node ${name}`];
  const adoptable = Object.entries(before.metadata.labels ?? {}).some(
    ([key, value]) => value === "nodeunits.superedge.io" && !before.record.has(labelId(key)),
  );
  return [...new Set([...idsOn(before), ...idsOn(after)])].flatMap((id) => {
    const [old, next] = [valueOn(before, id), valueOn(after, id)];
    if (old === next) return [];
    const mine = old === undefined || before.record.get(id)?.value === old || (adoptable && next === undefined);
    if (!mine) return [`changed another writer's ${id} on ${name}`];
    return next === after.record.get(id)?.value ? [] : [`left ${id} on ${name} out of step with the record`];
  });
}
