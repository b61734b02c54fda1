import { type Api, isApi } from "../../../shared/api/crd.ts";
import { hasCode } from "../../../shared/kube/errors.ts";
import { CustomResourceDefinition, guessedPlural, metadataOf } from "../../../shared/kube/kinds.ts";
import {
  crdNameOf,
  type Kind,
  keyFor,
  keyOf,
  keyText,
  type NamespacedName,
  type Obj,
  sameType,
  versionOf,
} from "../../../shared/kube/objects.ts";
import type { Query, Reader } from "../../../shared/kube/reader.ts";
import { matches } from "../../../shared/kube/selectors.ts";
import { withDefaults } from "./json.ts";
import { meetsFields } from "./selectors.ts";

/**
 * The cluster as a function would read it once lull is installed and `applied` are stored. Another operator's CRDs may
 * lack some of lull's kinds, defaults and selectable fields, so those are made up for here.
 */
export function viewOf(read: Reader, applied: Obj[]): Reader {
  const appliedOf = (kind: Kind<unknown>): Map<string, Obj> =>
    new Map(
      applied.filter((object) => isOf(kind, object)).map((object) => [keyText(keyFor(kind, object.metadata)), object]),
    );
  const asRead = <T>(kind: Kind<T>, object: unknown): T =>
    (isApi(kind) && object ? withDefaults({ properties: kind.crd.schema.properties }, object) : object) as T;

  return {
    ...read,
    until: (signal) => viewOf(read.until(signal), applied),
    as: (user) => viewOf(read.as(user), applied),

    async get<T>(kind: Kind<T>, { namespace, name }: NamespacedName): Promise<T | undefined> {
      const at = { namespace: kind.namespaced ? namespace : undefined, name };
      return asRead(kind, appliedOf(kind).get(keyText({ kind: kind.kind, ...at })) ?? (await read.get(kind, at)));
    },

    async list<T, R = T>(kind: Kind<T>, query: Query = {}, pick?: (item: T) => R | undefined): Promise<R[]> {
      const newer = appliedOf(kind);
      if (newer.size === 0 && !isApi(kind)) return read.list(kind, query, pick);
      const picked = (object: Obj, fields: string | undefined): R | undefined => {
        const item = asRead(kind, object);
        if (!meetsFields(item as Obj, fields)) return undefined;
        return pick ? pick(item) : (item as T & R);
      };
      const [here, there] = isApi(kind) ? [query.fields, undefined] : [undefined, query.fields];
      const stored = await read
        .list(kind as Kind, { ...query, fields: there, shared: undefined }, (object) =>
          newer.has(keyText(keyOf(object))) ? undefined : picked(object, here),
        )
        .catch((error) => (hasCode(error, 404) && isApi(kind) ? noneUnlessDefined(kind, read) : Promise.reject(error)));
      const inScope = ({ metadata: { namespace } }: Obj): boolean =>
        !kind.namespaced || (query.namespace ?? namespace) === namespace;
      const added = [...newer.values()].filter(
        (object) => inScope(object) && matches(query.labels ?? {}, object.metadata.labels),
      );
      return [...stored, ...added.map((object) => picked(object, query.fields)).filter((item) => item !== undefined)];
    },
  };
}

export function isOf(kind: Kind<unknown>, object: Obj): boolean {
  if (!kind.byPlural) return sameType(kind, object);
  return kind.apiVersion === object.apiVersion && kind.plural === guessedPlural(object.kind);
}

/** A kind with no CRD has no objects. One whose CRD lacks lull's version has objects that cannot be seen. */
export async function noneUnlessDefined(api: Api<unknown>, read: Reader): Promise<[]> {
  if (await read.get(metadataOf(CustomResourceDefinition), { name: crdNameOf(api) }))
    throw new Error(`the CRD ${crdNameOf(api)} does not serve ${versionOf(api)}, which lull reads`);
  return [];
}
