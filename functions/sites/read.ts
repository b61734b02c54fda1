import { type Obj, withoutFields } from "../../shared/index.ts";

/** For whole Nodes, Pods and Deployments. A page is held twice as bytes and once parsed before any of it can be let go. */
export const PAGE_SIZE = 100;
/** For a lookup among thousands of those. */
export const AMONG_MANY = { few: 50, pageSize: PAGE_SIZE };

/** An object with no more than its identity, version, labels and owners. */
export function bare({ apiVersion, kind, metadata: { annotations: _annotations, ...metadata } }: Obj): Obj {
  return withoutFields({ apiVersion, kind, metadata });
}
