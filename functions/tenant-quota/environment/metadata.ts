import { patch, util, type Write } from "lull";
import { Namespace, type Obj } from "lull/kinds";
import { KEPT_ANNOTATIONS } from "../labels.ts";
import {
  entryError,
  METADATA_FIELDS,
  type MetadataField,
  type NamespaceMetadata,
  validateNamespaceMetadata,
} from "../namespace-metadata.ts";
import type { Tenant } from "../tenant/api.ts";
import type { Environment } from "./api.ts";

/* A namespace lists the keys that lull keeps on it in two annotations, so that lull can remove those that are dropped. */

export type MetadataChanges = Record<MetadataField, Record<string, string | null>>;

/** Gives the labels and annotations that a namespace is to have from `namespaceMetadata`, with the lists of their keys. */
export function metadataFor(environment: Environment, tenant: Tenant, seen?: Obj): Required<NamespaceMetadata> {
  const sources = [environment.spec?.namespaceMetadata, tenant.spec?.namespaceMetadata];
  // A mistyped entry must not take away the one that is in force.
  const keepsAll = sources.some((source) => validateNamespaceMetadata(source).length > 0);
  const wanted = (field: MetadataField): Record<string, string> =>
    Object.fromEntries([
      ...(seen && keepsAll ? keptOn(seen, field) : []),
      ...sources.flatMap((source) =>
        Object.entries(source?.[field] ?? {}).filter((each) => !entryError(field, ...each)),
      ),
    ]);
  const metadata = { labels: wanted("labels"), annotations: wanted("annotations") };
  const lists = METADATA_FIELDS.map((field) => [KEPT_ANNOTATIONS[field], Object.keys(metadata[field]).sort().join()]);
  return {
    ...metadata,
    annotations: { ...metadata.annotations, ...Object.fromEntries(lists.filter(([, keys]) => keys)) },
  };
}

export function ensureMetadata(environment: Environment, tenant: Tenant, seen: Obj): Write[] {
  const [wanted, removals] = [metadataFor(environment, tenant, seen), removalOfMetadata(seen)];
  const changed = (field: MetadataField): MetadataChanges[MetadataField] =>
    Object.fromEntries(
      Object.entries({ ...removals[field], ...wanted[field] }).filter(
        ([key, value]) => value !== (util.getOwn(seen.metadata[field], key) ?? null),
      ),
    );
  const metadata = { labels: changed("labels"), annotations: changed("annotations") };
  return METADATA_FIELDS.some((field) => Object.keys(metadata[field]).length > 0)
    ? [patch(Namespace, seen, { metadata })]
    : [];
}

/** Gives the merge patch that takes all that lull keeps off a namespace. */
export function removalOfMetadata(seen: Obj): MetadataChanges {
  const keysOf = (field: MetadataField): string[] => keptOn(seen, field).map(([key]) => key);
  const lists = Object.values(KEPT_ANNOTATIONS).filter((key) => seen.metadata.annotations?.[key] !== undefined);
  return { labels: nullsFor(keysOf("labels")), annotations: nullsFor([...keysOf("annotations"), ...lists]) };
}

export function nullsFor(keys: string[]): Record<string, null> {
  return Object.fromEntries(keys.map((key) => [key, null]));
}

function keptOn({ metadata }: Obj, field: MetadataField): [string, string][] {
  const keys = metadata.annotations?.[KEPT_ANNOTATIONS[field]]?.split(",") ?? [];
  return Object.entries(metadata[field] ?? {}).filter(
    ([key, value]) => keys.includes(key) && !entryError(field, key, value),
  );
}
