import { apply, util, type Write } from "lull";
import { type Obj, uidOf } from "lull/kinds";
import type { Controller, CrdPolicy } from "../api.ts";
import type { Rendered } from "./render.ts";

/* The objects under a chart's `crds/` belong to no release. No record lists them, so nothing ever deletes them. */

/** An object under `crds/`, with the live object's metadata and status. */
export interface ObservedCrd {
  item: Rendered;
  live?: Obj;
}

const DIGEST_ANNOTATION = "lull.dev/crd-digest";

export function isDue({ item, live }: ObservedCrd, policy: CrdPolicy): boolean {
  return !live || (policy === "CreateReplace" && live.metadata.annotations?.[DIGEST_ANNOTATION] !== digestOf(item));
}

/** The write has a guard, so that a pass that read an older spec cannot bring an older CRD back. */
export function crdWrite({ item, live }: ObservedCrd, root: Controller): Write {
  const { status: _, ...body } = item.body;
  const annotations = { ...body.metadata.annotations, [DIGEST_ANNOTATION]: digestOf(item) };
  const write = apply(item.kind, { ...body, metadata: { ...body.metadata, annotations } }, live);
  return { ...write, guard: { path: "/metadata/uid", equals: uidOf(root) } };
}

function digestOf({ body }: Rendered): string {
  return util.sha256(util.canonicalJson(body)).slice(0, 32);
}
