import { isTerminating, metadataOf, Node, type Pass, type Reader } from "../../../shared/index.ts";
import { type Progress, progressOf } from "../batch.ts";
import { viewOf } from "../node/view.ts";
import { bare } from "../read.ts";
import { NodeUnit } from "../unit/api.ts";
import type { NodeGroup } from "./api.ts";
import { type AutoUnit, autoKeysOf, autoUnitFor } from "./auto.ts";
import { faultsOf } from "./faults.ts";

export interface Observed {
  root: NodeGroup;
  units: NodeUnit[];
  /** One for each Node that has the group's keys. */
  found: AutoUnit[];
  progress: Progress;
}

export async function observe(root: NodeGroup, read: Reader, { results }: Pass<Observed>): Promise<Observed> {
  const units = await read.list(NodeUnit, {}, (unit) => ({ ...bare(unit), spec: unit.spec, status: undefined }));
  const keys = isTerminating(root) || faultsOf(root).length > 0 ? [] : autoKeysOf(root);
  const found =
    keys.length > 0
      ? await read.list(metadataOf(Node), { labels: keys.join(",") }, (node) => autoUnitFor(viewOf(node), keys))
      : [];
  return { root, units, found, progress: progressOf(results, NodeUnit) };
}
