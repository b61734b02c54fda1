import { type Reader, util } from "lull";
import type { Obj } from "lull/kinds";
import { isDnsLabel } from "lull/schema";
import { helmReleaseOf } from "../release/annotations.ts";
import type { ObservedRelease } from "../release/observe.ts";
import { isOurs } from "../release/ownership.ts";
import type { ReleaseRecord } from "../release/record.ts";
import { listHistory } from "./history.ts";

/** What Helm still has of a release and its objects. */
export interface ObservedHelm {
  /** The Secrets of the Helm release that is being adopted, oldest first. */
  history: Obj[];
  /** The other Helm releases that hold some of the objects, as `namespace/name`. */
  holders: string[];
}

const HELM_NAME = /^[a-z0-9]([a-z0-9.-]{0,51}[a-z0-9])?$/;

/** It reads nothing unless the release is adopting, or could take over an object that has Helm's marks. */
export async function observeHelm(
  release: ObservedRelease,
  { fromHelm }: ReleaseRecord,
  live: Obj[],
  applier: Reader,
): Promise<ObservedHelm | undefined> {
  const { root, id, wanted } = release;
  if (!wanted || !(fromHelm || root.spec?.adoptExisting)) return undefined;
  const holders: string[] = [];
  const others = live.filter((each) => !isOurs(each, release));
  for (const holder of util.groupBy(others, helmReleaseOf).keys()) {
    const [namespace = "", releaseName = ""] = holder?.split("/") ?? [];
    const isAdopted = fromHelm && namespace === id.namespace && releaseName === id.releaseName;
    if (!holder || isAdopted || !isDnsLabel(namespace) || !HELM_NAME.test(releaseName)) continue;
    if ((await listHistory({ namespace, releaseName }, applier)).length > 0) holders.push(holder);
  }
  return { history: fromHelm ? await listHistory(id, applier) : [], holders };
}
