import {
  getAll,
  isLabelKey,
  isTerminating,
  metadataOf,
  Node,
  nameOf,
  type Obj,
  type Pass,
  type Reader,
  sortedUnique,
} from "../../../shared/index.ts";
import { MAX_WRITES, type Progress, progressOf } from "../batch.ts";
import { UNIT_MARK } from "../names.ts";
import type { ItemId } from "../node/items.ts";
import { holdersOf, type NodeView, viewOf } from "../node/view.ts";
import { AMONG_MANY, bare, PAGE_SIZE } from "../read.ts";
import { NodeUnit, nodesOf } from "./api.ts";
import { faultsOf } from "./faults.ts";
import { keysOf, positiveTerms } from "./site.ts";

const MOST_PASSES = 3;

export interface Observed {
  root: NodeUnit;
  /** Every Node that is a member or has been one, and maybe more. */
  nodes: NodeView[];
  /** The other units that have put one of the selector's labels on those Nodes. */
  others: Obj[];
  /** `status.applied` as any round of this pass saw it: another replica may drop an id while a patch is in flight. */
  applied: ItemId[];
  progress: Progress;
}

export async function observe(root: NodeUnit, read: Reader, pass: Pass<Observed>): Promise<Observed> {
  const { last, results } = pass;
  // Each pass reads all members again, so a fixed number of writes would make a unit's cost grow with its square.
  const progress = progressOf(results, Node, Math.max(MAX_WRITES, Math.ceil(nodesOf(root).length / MOST_PASSES)));
  // With its writes spent, the pass only has to say that work is left.
  if (last && progress.room === 0 && last.root.metadata.resourceVersion === root.metadata.resourceVersion)
    return { ...last, progress };

  const valid = faultsOf(root).length === 0;
  const earlier = last?.root.metadata.uid === root.metadata.uid ? last?.applied : undefined;
  const applied = sortedUnique([...(root.status?.applied ?? []), ...(earlier ?? [])]);
  if (!valid && !isTerminating(root)) return { root, nodes: [], others: [], applied, progress };

  const spec = (!isTerminating(root) && root.spec) || {};
  const nodes = await readNodes({ ...root, spec }, read, pass);
  const keys = keysOf(spec.selector ?? {});
  const holders = nodes.flatMap((node) => keys.flatMap((key) => holdersOf(node, key)));
  const names = holders.filter((name) => name !== nameOf(root));
  return { root, nodes, others: await getAll(read, metadataOf(NodeUnit), { names }, bare), applied, progress };
}

async function readNodes(root: NodeUnit, read: Reader, { causes }: Pass<Observed>): Promise<NodeView[]> {
  const terms = positiveTerms(root.spec?.selector);
  const selected = terms ? await read.list(Node, { labels: terms, pageSize: PAGE_SIZE }, viewOf) : [];
  const labelled = isLabelKey(nameOf(root))
    ? await read.list(metadataOf(Node), { labels: `${nameOf(root)}=${UNIT_MARK}` }, nameOf)
    : [];
  const changed = causes.flatMap((cause) =>
    typeof cause === "object" && cause.kind === Node.kind ? [cause.name] : [],
  );
  const known = new Set(selected.map(nameOf));
  const names = [...labelled, ...(root.spec?.nodes ?? []), ...nodesOf(root), ...changed].filter(
    (name) => !known.has(name),
  );
  return [...selected, ...(await getAll(read, Node, { names, ...AMONG_MANY }, viewOf))];
}
