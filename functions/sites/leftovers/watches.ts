import type { Watch } from "lull";
import { watchNodes, watchUnits } from "../changes.ts";
import { goneUnitsIn } from "../node/record.ts";

const ROOT = { name: "leftovers" };

export const watches: Watch[] = [
  watchNodes(
    ({ nodes, units }) => (nodes.some(({ record }) => goneUnitsIn(record, units).length > 0) ? [ROOT] : []),
    // This root uses the Node events that other roots ask for, and never keeps the function awake itself.
    () => false,
  ),
  watchUnits(({ gone }) => (gone.length > 0 ? [ROOT] : [])),
];
