import { identityMark, matches, type Obj } from "lull/kinds";

/** Says whether a root lacks lull's mark of its own uid, as one does that SuperEdge ran or that a backup brought back. */
export function isUnmarked({ metadata: { name, uid = "", annotations } }: Obj): boolean {
  return !matches({ matchLabels: identityMark(name, uid) }, annotations);
}
