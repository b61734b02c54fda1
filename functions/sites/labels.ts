import { createHash } from "node:crypto";
import { nameOf, type Obj } from "lull/kinds";

/** The value of the label that a unit puts on its Nodes, under its own name. */
export const UNIT_LABEL_VALUE = "nodeunits.superedge.io";
/** The value of the label that a group puts on its units, under its own name. */
export const GROUP_LABEL_VALUE = "nodegroups.superedge.io";

/** A root's name becomes a label's key and value, so it must fit one. */
export const MAX_NAME = 63;

export function validateName(root: Obj): string[] {
  return nameOf(root).length > MAX_NAME ? [`metadata.name: is longer than ${MAX_NAME} characters`] : [];
}

/** Shortens a name as SuperEdge does, so that both arrive at the same one. */
export function sha1(text: string): string {
  return createHash("sha1").update(text).digest("hex");
}
