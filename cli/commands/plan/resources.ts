import { isCalled } from "../../../shared/api/crd.ts";
import { apisOf } from "../../../shared/api/define.ts";
import { crdNameOf, type Kind, sameKind } from "../../../shared/kube/objects.ts";
import { groupVersionPath } from "../../../shared/kube/paths.ts";
import type { Rest } from "../../../shared/kube/rest.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { FUNCTIONS } from "../../registry.ts";

interface Groups {
  groups: { preferredVersion: { groupVersion: string } }[];
}

interface Resources {
  resources: { name: string; kind: string; namespaced: boolean; verbs: string[]; shortNames?: string[] }[];
}

/** The kinds whose objects can be listed and deleted. */
export interface Served {
  kinds: (Kind & { shortNames?: string[] })[];
  /** The API versions that did not answer. */
  silent: string[];
}

const GROUPS_AT_ONCE = 8;
const APIS = FUNCTIONS.flatMap(apisOf) as Kind[];

/** Asks the API server for all its kinds. Each of lull's own comes with its schema. */
export async function servedKinds(rest: Rest): Promise<Served> {
  const { groups } = await rest.call<Groups>({ method: "GET", path: "/apis" });
  const silent: string[] = [];
  const versions = ["v1", ...groups.map(({ preferredVersion }) => preferredVersion.groupVersion)];
  const lists = await mapLimit(versions, GROUPS_AT_ONCE, async (apiVersion) => {
    const found = await rest
      .call<Resources>({ method: "GET", path: groupVersionPath(apiVersion) })
      .catch(() => undefined);
    if (!found) silent.push(apiVersion);
    return (found?.resources ?? [])
      .filter(({ verbs }) => verbs.includes("list") && verbs.includes("delete"))
      .map(({ name, kind, namespaced, shortNames }) => ({ apiVersion, kind, plural: name, namespaced, shortNames }));
  });
  return { kinds: lists.flat().map((kind) => APIS.find((api) => sameKind(api, kind)) ?? kind), silent };
}

/** Finds a kind by any of the names that kubectl takes for it. */
export function kindCalled(word: string, { kinds }: Served): Kind | undefined {
  const name = word.toLowerCase();
  return kinds.find((kind) => isCalled(kind, word) || crdNameOf(kind) === name || kind.shortNames?.includes(name));
}
