import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Change } from "../../shared/api/watches.ts";
import { ApiError } from "../../shared/kube/errors.ts";
import { type Kind, keyOf, keyText, type Obj, typed } from "../../shared/kube/objects.ts";
import { acceptFor, collectionPath } from "../../shared/kube/paths.ts";
import type { Rest } from "../../shared/kube/rest.ts";
import { selectorText } from "../../shared/kube/selectors.ts";

export type OnChange<T> = (change: Change, object: T) => void;

export interface Watched<T> {
  rest: Rest;
  kind: Kind<T>;
  namespace?: string;
  signal: AbortSignal;
}

const CHANGES: Record<string, Change> = { ADDED: "add", MODIFIED: "update", DELETED: "delete" };

function labelsOf({ selector }: Kind<unknown>): string | undefined {
  return selector && selectorText(selector);
}

/** Lists a kind. The version is where a watch goes on from. */
export async function snapshot<T>(
  { rest, kind, namespace, signal }: Watched<T>,
  limit?: string,
): Promise<{ items: T[]; version: string }> {
  const call = {
    path: collectionPath(kind, namespace),
    query: { limit, labelSelector: labelsOf(kind) },
    accept: acceptFor(kind, "List"),
    signal,
  };
  const { items, metadata } = await rest.call<{ items: T[] | null; metadata: { resourceVersion: string } }>({
    method: "GET",
    ...call,
  });
  return { items: (items ?? []).map((item) => typed(kind, item)), version: metadata.resourceVersion };
}

/** Reports every change after a version. It outlives a watch's ordinary end, and throws when changes may be missed. */
export async function watchFrom<T extends Obj>(
  { rest, kind, namespace, signal }: Watched<T>,
  version: string,
  onChange: OnChange<T>,
): Promise<never> {
  const path = collectionPath(kind, namespace);
  for (let resourceVersion = version; ; ) {
    const query = { watch: "true", allowWatchBookmarks: "true", resourceVersion, labelSelector: labelsOf(kind) };
    const input = await rest.stream({ method: "GET", path, query, accept: acceptFor(kind), signal });
    const lines = createInterface({ input });
    try {
      for await (const line of lines) {
        const { type, object } = JSON.parse(line);
        if (type === "ERROR") throw new ApiError(object.code, object.message);
        resourceVersion = object.metadata.resourceVersion;
        const change = CHANGES[type];
        if (change && !signal.aborted) onChange(change, typed(kind, object));
      }
    } finally {
      // An open stream would throw a later error with nobody to catch it.
      lines.close();
      input.destroy();
    }
  }
}

/** Keeps a copy of a kind's objects until the signal aborts, across outages. Resolves once the copy is first filled. */
export async function watch<T extends Obj>(
  watched: Watched<T>,
  onChange?: OnChange<T>,
): Promise<ReadonlyMap<string, T>> {
  const store = new Map<string, T>();
  const idOf = (object: T): string => keyText(keyOf(object));
  const record: OnChange<T> = (change, object) => {
    if (change === "delete") store.delete(idOf(object));
    else store.set(idOf(object), object);
    onChange?.(change, object);
  };
  async function refill(): Promise<string> {
    const { items, version } = await snapshot(watched);
    const uids = new Set(items.map(({ metadata }) => metadata.uid));
    for (const object of [...store.values()]) if (!uids.has(object.metadata.uid)) record("delete", object);
    for (const item of items) {
      const known = store.get(idOf(item));
      if (known?.metadata.resourceVersion !== item.metadata.resourceVersion) record(known ? "update" : "add", item);
    }
    return version;
  }
  async function keepUp(first: string): Promise<void> {
    for (let version: string | undefined = first; !watched.signal.aborted; version = undefined) {
      try {
        await watchFrom(watched, version ?? (await refill()), record);
      } catch {
        await sleep(250, undefined, { ref: false });
      }
    }
  }
  void keepUp(await refill());
  return store;
}
