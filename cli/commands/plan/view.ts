import { type Api, isApi } from "../../../shared/api/crd.ts";
import { hasLabelsOf } from "../../../shared/api/labelled.ts";
import { hasCode } from "../../../shared/kube/errors.ts";
import { CustomResourceDefinition, metadataOf } from "../../../shared/kube/kinds.ts";
import { crdNameOf, type Kind, type NamespacedName, type Obj, versionOf } from "../../../shared/kube/objects.ts";
import type { Query, Reader } from "../../../shared/kube/reader.ts";
import { matches } from "../../../shared/kube/selectors.ts";
import { withDefaults } from "./json.ts";
import { type Entry, type Overlay, placeId, wholeOf } from "./overlay.ts";
import { meetsFields } from "./selectors.ts";

/**
 * The cluster as a function would read it once lull is installed and the overlay is stored. Another operator's CRDs may
 * lack some of lull's kinds, defaults and selectable fields, so those are made up for here.
 */
export function viewOf(read: Reader, overlay: Overlay, functionName?: string): Reader {
  const seenOf = ({ after, onlyFor }: Entry): Obj | undefined =>
    (onlyFor ?? functionName) === functionName ? after : undefined;

  return {
    ...read,
    until: (signal) => viewOf(read.until(signal), overlay, functionName),
    as: (user) => viewOf(read.as(user), overlay, functionName),

    async get<T>(kind: Kind<T>, at: NamespacedName): Promise<T | undefined> {
      const entry = overlay.find(kind, at);
      return asRead(kind, entry ? seenOf(entry) : await read.get(kind, at));
    },

    async list<T, R = T>(kind: Kind<T>, query: Query = {}, pick?: (item: T) => R | undefined): Promise<R[]> {
      const newer = new Map(overlay.of(kind));
      if (newer.size === 0 && !isApi(kind)) return read.list(kind, query, pick);
      const picked = (object: Obj, fields: string | undefined): R | undefined => {
        const item = asRead(kind, object);
        if (!meetsFields(item as Obj, fields)) return undefined;
        return pick ? pick(item) : (item as T & R);
      };
      const [here, there] = isApi(kind) ? [query.fields, undefined] : [undefined, query.fields];
      // Only the whole object can be matched against a field selector.
      const listed = here ? wholeOf(kind) : (kind as Kind);
      const stored = await read
        .list(listed, { ...query, fields: there, shared: undefined }, (object) =>
          newer.has(placeId(kind, object.metadata)) ? undefined : picked(object, here),
        )
        .catch((error) => (hasCode(error, 404) && isApi(kind) ? noneUnlessDefined(kind, read) : Promise.reject(error)));
      const isAsked = ({ metadata: { namespace, labels } }: Obj): boolean =>
        (!kind.namespaced || (query.namespace ?? namespace) === namespace) && matches(query.labels ?? {}, labels);
      const added = [...newer.values()]
        .flatMap((entry) => seenOf(entry) ?? [])
        .filter((object) => isAsked(object) && hasLabelsOf(kind, object));
      return [...stored, ...added.map((object) => picked(object, query.fields)).filter((item) => item !== undefined)];
    },
  };
}

/** Adds the defaults of lull's own CRD, if the kind has one. */
export function asRead<T>(kind: Kind<T>, object: unknown): T {
  return (isApi(kind) && object ? withDefaults({ properties: kind.crd.schema.properties }, object) : object) as T;
}

/** A kind with no CRD has no objects. One whose CRD lacks lull's version has objects that cannot be seen. */
export async function noneUnlessDefined(api: Api<unknown>, read: Reader): Promise<[]> {
  if (await read.get(metadataOf(CustomResourceDefinition), { name: crdNameOf(api) }))
    throw new Error(`the CRD ${crdNameOf(api)} does not serve ${versionOf(api)}, which lull reads`);
  return [];
}
