/** Kubernetes objects as raw JSON. Nothing is converted or dropped on the way in or out. */
export interface Obj {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  spec?: unknown;
  status?: unknown;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFields[];
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ManagedFields {
  manager?: string;
  operation?: string;
  subresource?: string;
  apiVersion?: string;
  time?: string;
  fieldsType?: string;
  fieldsV1?: object;
}

/** An object with any further fields: a manifest, or the body of a write. */
export type Manifest = Obj & Record<string, unknown>;

/** A type of `@kubernetes/client-node` as it travels: times are text, and `_from` is `from`. */
export type Wire<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Wire<Item>[]
    : T extends object
      ? { [K in keyof T as K extends `_${infer Name}` ? Name : K]: Wire<T[K]> }
      : T;

/** A whole object of one of that package's types. */
export type Raw<T> = Omit<Wire<T>, "apiVersion" | "kind" | "metadata"> & Pick<Obj, "apiVersion" | "kind" | "metadata">;

export interface Kind<T = Obj> {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** Reads return only `metadata`. */
  metadataOnly?: boolean;
  /** Never set: it carries the type of the kind's objects. */
  type?: T;
}

/** Where an object of a known kind is. */
export interface Place {
  namespace?: string;
  name: string;
}

export interface Key extends Place {
  kind: string;
}

export function nameOf({ metadata }: Pick<Obj, "metadata">): string {
  return metadata.name;
}

export function placeOf({ metadata: { namespace, name } }: Obj): Place {
  return namespace ? { namespace, name } : { name };
}

export function keyOf(object: Obj): Key {
  return { kind: object.kind, ...placeOf(object) };
}

/** `Kind/namespace/name`, without the namespace for a cluster-scoped object. */
export function keyText({ kind, namespace, name }: Key): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

export function uniqueKeys(keys: Key[]): Key[] {
  return [...new Map(keys.map((key) => [keyText(key), key])).values()];
}

/** The API group, which is empty for the core kinds. */
export function groupOf({ apiVersion }: { apiVersion: string }): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
}

export function versionOf({ apiVersion }: { apiVersion: string }): string {
  return apiVersion.slice(apiVersion.indexOf("/") + 1);
}

/** `plural.group`: the name of a custom kind's CRD. */
export function crdNameOf(kind: Kind<unknown>): string {
  return `${kind.plural}.${groupOf(kind)}`;
}

/** List items and metadata-only objects do not say what they are. */
export function typed<T>({ apiVersion, kind }: Kind<unknown>, object: T): T {
  return Object.assign(object as T & object, { apiVersion, kind });
}

/** Drops `managedFields`, which is often half of an object. */
export function withoutFields<T extends Obj>(object: T): T {
  const { managedFields: _fields, ...metadata } = object.metadata;
  return { ...object, metadata };
}

export function isTerminating(object: Obj): boolean {
  return object.metadata.deletionTimestamp !== undefined;
}
