import { ApiError, deniesImpersonated, Forbidden, hasCode } from "./errors.ts";
import { type Kind, type NamespacedName, typed } from "./objects.ts";
import { acceptFor, collectionPath, groupVersionPath, isPathSegment, objectPath } from "./paths.ts";
import type { Call, Rest } from "./rest.ts";
import { type Selector, selectorText } from "./selectors.ts";
import { SharedReads } from "./sharing.ts";

export interface Query {
  namespace?: string;
  labels?: Selector;
  /** A field selector, as `fieldSelector` gives it. */
  fields?: string;
  /** Items a page, 500 unless given. */
  pageSize?: number;
  /**
   * Shares the read with other callers who give this name and the same query, and so must use the same `pick`. The read
   * starts after each of them asked, so it is as fresh as their own. They must not change its result.
   */
  shared?: string;
}

/** Reads the cluster. No read is ever cached. */
export interface Reader {
  /** Undefined if there is no such object, or no object could have that name. `shared` is as for a list. */
  get<T>(kind: Kind<T>, at: NamespacedName, query?: Pick<Query, "shared">): Promise<T | undefined>;
  /** Follows every page, and holds one item at a time. `pick` shrinks each item on arrival, or drops it by returning undefined. */
  list<T, R = T>(kind: Kind<T>, query?: Query, pick?: (item: T) => R | undefined): Promise<R[]>;
  /** Reads as another user. Its 403 throws Forbidden. */
  as(user: string): Reader;
  /** Asks the API server for a kind, by its name or its plural. */
  discover(apiVersion: string, kind: string | { plural: string }): Promise<Kind | undefined>;
  /** Gives a reader whose calls end when the signal aborts. */
  until(signal: AbortSignal): Reader;
}

export interface ReaderOptions {
  signal?: AbortSignal;
  as?: string;
}

interface Page {
  metadata: { continue?: string };
}

interface Discovery {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

const sharedReads = new WeakMap<Rest, SharedReads>();

export function createReader(rest: Rest, options: ReaderOptions = {}): Reader {
  const shared = sharedReads.get(rest) ?? new SharedReads();
  sharedReads.set(rest, shared);

  async function send<T>(call: Pick<Call, "path" | "query" | "accept" | "onItem">): Promise<T> {
    try {
      return await rest.call<T>({ method: "GET", ...call, ...options });
    } catch (error) {
      const denied = options.as !== undefined && error instanceof ApiError && deniesImpersonated(error);
      throw denied ? new Forbidden(403, error.message, error.call, error) : error;
    }
  }

  return {
    async get<T>(kind: Kind<T>, at: NamespacedName, query: Pick<Query, "shared"> = {}): Promise<T | undefined> {
      if (!isPathSegment(at.name) || (kind.namespaced && !isPathSegment(at.namespace ?? ""))) return undefined;
      if (query.shared) {
        const alone = (): Promise<T | undefined> => createReader(rest, { as: options.as }).get(kind, at);
        const id = `${objectPath(kind, at)} ${JSON.stringify([query.shared, options.as])}`;
        return shared.join(id, alone, options.signal);
      }
      const object = await send<T>({ path: objectPath(kind, at), accept: acceptFor(kind) }).catch(
        onCode(404, undefined),
      );
      return object && typed(kind, object);
    },

    async list<T, R = T>(kind: Kind<T>, query: Query = {}, pick?: (item: T) => R | undefined): Promise<R[]> {
      if (kind.namespaced && query.namespace !== undefined && !isPathSegment(query.namespace)) return [];
      const path = collectionPath(kind, query.namespace);
      const selectors = [kind.selector, query.labels].map((each) => each && selectorText(each));
      const labelSelector = selectors.filter(Boolean).join(",") || undefined;
      if (query.shared) {
        const alone = { ...query, shared: undefined };
        const list = (): Promise<R[]> => createReader(rest, { as: options.as }).list(kind, alone, pick);
        const id = `${path} ${JSON.stringify([query.shared, labelSelector, query.fields, options.as])}`;
        return shared.join(id, list, options.signal);
      }
      const search = { labelSelector, fieldSelector: query.fields, limit: `${query.pageSize ?? 500}` };
      const found: R[] = [];
      let next: string | undefined;
      const onItem = (item: T): void => {
        const picked = pick ? pick(typed(kind, item)) : (typed(kind, item) as T & R);
        if (picked !== undefined) found.push(picked);
      };
      do {
        const page: Page = await send({
          path,
          query: { ...search, continue: next },
          accept: acceptFor(kind, "List"),
          onItem,
        });
        next = page.metadata.continue;
      } while (next);
      return found;
    },

    async discover(apiVersion: string, kind: string | { plural: string }): Promise<Kind | undefined> {
      const parts = apiVersion.split("/");
      if (parts.length > 2 || !parts.every(isPathSegment)) return undefined;
      const served = await send<Discovery>({ path: groupVersionPath(apiVersion) }).catch(onCode(404, undefined));
      const resource = served?.resources.find((each) =>
        typeof kind === "string" ? each.kind === kind && !each.name.includes("/") : each.name === kind.plural,
      );
      return resource && { apiVersion, kind: resource.kind, plural: resource.name, namespaced: resource.namespaced };
    },

    as: (user) => createReader(rest, { ...options, as: user }),
    until: (signal) => createReader(rest, { ...options, signal }),
  };
}

/** Lists a kind whose CRD has been deleted as empty. For finding roots only: no plan may rest on such a list. */
export function forFindingRoots(read: Reader): Reader {
  return { ...read, list: (kind, query, pick) => read.list(kind, query, pick).catch(onCode(404, [])) };
}

/** A handler for `catch` that gives `fallback` if the API server answered with this code, and rethrows otherwise. */
export function onCode<V>(code: number, fallback: V): (error: unknown) => Promise<V> {
  return async (error) => (hasCode(error, code) ? fallback : Promise.reject(error));
}
