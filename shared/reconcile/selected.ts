import type { Root } from "../api/root.ts";
import { isUnselected } from "../api/selection.ts";
import type { Obj } from "../kube/objects.ts";
import { forFindingRoots } from "../kube/reader.ts";
import { mapLimit } from "../util/concurrency.ts";
import type { FunctionClient } from "./client.ts";
import { listRoots } from "./stage.ts";

/** What decides which roots a sweep runs. */
export type SweepScope = Pick<FunctionClient, "fn" | "read" | "settings">;

/** Roots can be large, so they are listed in small pages. */
const PAGE_SIZE = 100;

/** Gives what `pick` makes of each of a function's roots, but for the unselected ones. */
export async function listSelectedRoots<R>(
  { fn, read, settings }: SweepScope,
  pick: (def: Root, root: Obj) => R,
): Promise<R[]> {
  const lists = await mapLimit(fn.roots, 1, (def) =>
    listRoots(def, forFindingRoots(read), { pageSize: PAGE_SIZE }, (root) =>
      isUnselected(def, root, settings) ? undefined : pick(def, root),
    ),
  );
  return lists.flat();
}
