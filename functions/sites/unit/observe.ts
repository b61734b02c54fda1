import { type ObserveContext, type Progress, progressOf, type Reader, runtime, util } from "lull";
import { getAll, isTerminating, metadataOf, Node, nameOf, type Obj, withoutFields } from "lull/kinds";
import { isLabelKey } from "lull/schema";
import { UNIT_LABEL_VALUE } from "../labels.ts";
import type { ItemId } from "../node/items.ts";
import { holdersOf, type NodeView, viewOf } from "../node/view.ts";
import { AMONG_MANY, changedNames, missingFrom, PAGE_SIZE } from "../read.ts";
import { NodeUnit, nodesOf } from "./api.ts";
import { keysOf, positiveTerms } from "./site.ts";

const MOST_PASSES = 3;

export interface Observed {
  root: NodeUnit;
  /** The unit's present and former members, and possibly other Nodes. */
  nodes: NodeView[];
  /** The other units that have put one of the selector's labels on those Nodes. */
  others: Obj[];
  /** The ids that any round of this pass saw in `status.applied`. Another replica may drop one during a patch. */
  applied: ItemId[];
  progress: Progress;
}

export async function observe(root: NodeUnit, ctx: ObserveContext<Observed, unknown>): Promise<Observed> {
  const { read, results, previous } = ctx;
  const last = previous?.observed;
  // A large unit gets more writes a pass. Each pass reads all members, so a fixed limit would cost quadratic time.
  const progress = progressOf(
    results,
    Node,
    Math.max(runtime.MAX_WRITES, Math.ceil(nodesOf(root).length / MOST_PASSES)),
  );
  // A pass that has used up its writes only reports that work is left, and needs no new reads for that.
  if (last && progress.room === 0 && last.root.metadata.resourceVersion === root.metadata.resourceVersion)
    return { ...last, progress };

  const earlier = last?.root.metadata.uid === root.metadata.uid ? last?.applied : undefined;
  const applied = util.sortedUnique([...(root.status?.applied ?? []), ...(earlier ?? [])]);
  const spec = (!isTerminating(root) && root.spec) || {};
  const nodes = await readNodes({ ...root, spec }, changedNames(ctx.causes, Node), read);
  const keys = keysOf(spec.selector ?? {});
  const holders = nodes.flatMap((node) => keys.flatMap((key) => holdersOf(node, key)));
  const names = holders.filter((name) => name !== nameOf(root));
  return { root, nodes, others: await getAll(read, metadataOf(NodeUnit), { names }, withoutFields), applied, progress };
}

async function readNodes(root: NodeUnit, changed: string[], read: Reader): Promise<NodeView[]> {
  const terms = positiveTerms(root.spec?.selector);
  const selected = terms ? await read.list(Node, { labels: terms, pageSize: PAGE_SIZE }, viewOf) : [];
  const labelled = isLabelKey(nameOf(root))
    ? await read.list(metadataOf(Node), { labels: { matchLabels: { [nameOf(root)]: UNIT_LABEL_VALUE } } }, nameOf)
    : [];
  const named = [...labelled, ...(root.spec?.nodes ?? []), ...nodesOf(root), ...changed];
  const names = missingFrom(selected, named);
  return [...selected, ...(await getAll(read, Node, { names, ...AMONG_MANY }, viewOf))];
}
