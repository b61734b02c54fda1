import { compareText } from "../util/text.ts";
import { uniqueBy } from "../util/values.ts";
import type { Selector } from "./selectors.ts";

/** A Kubernetes object as raw JSON. Nothing is converted or dropped on the way in or out. */
export interface Obj {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  spec?: unknown;
  status?: unknown;
}

/** An object's `metadata`. */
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

/** An entry of `metadata.managedFields`. */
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

/** Says how the API server serves one kind. `T` is the type of its objects. */
export interface Kind<T = Obj> {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** Reads return only `metadata`. */
  metadataOnly?: boolean;
  /** A setting names it by its plural. `kind` is then only a label for its events, and the cluster may lack it. */
  byPlural?: boolean;
  /** Narrows lists and watches to the objects whose labels match. */
  selector?: Selector;
  /** Never set: it carries the type of the kind's objects. */
  type?: T;
}

/** Where an object of a known kind is. */
export interface NamespacedName {
  namespace?: string;
  name: string;
}

/** Identifies a kind in all its versions. A Kind, an object, an owner reference and a Key each do. */
export type GroupKind = { kind: string } & ({ apiVersion: string } | { group: string });

/** Identifies an object. */
export interface Key extends NamespacedName {
  group: string;
  kind: string;
}

/** Gives one text for a kind in all its versions, to use as a map's key. */
export function kindId(kind: GroupKind): string {
  return `${groupOf(kind)}/${kind.kind}`;
}

/** Compares kinds by group and name. Never compare them with `===`: `metadataOf` and discovery give copies. */
export function sameKind(a: GroupKind, b: GroupKind): boolean {
  return a.kind === b.kind && groupOf(a) === groupOf(b);
}

/** As `sameKind`, and the versions must be the same too. */
export function sameType(a: Pick<Obj, "apiVersion" | "kind">, b: Pick<Obj, "apiVersion" | "kind">): boolean {
  return a.apiVersion === b.apiVersion && a.kind === b.kind;
}

/** Says whether a list has a kind, in any version. */
export function includesKind(kinds: GroupKind[], kind: GroupKind): boolean {
  return kinds.some((each) => sameKind(each, kind));
}

export function uniqueKinds<K extends GroupKind>(kinds: K[]): K[] {
  return uniqueBy(kinds, kindId);
}

/** Gives a stored object's uid, and throws for an object that has none. */
export function uidOf({ kind, metadata: { name, uid } }: Obj): string {
  if (!uid) throw new Error(`${kind} ${name} has no uid`);
  return uid;
}

/** Gives an object's name. */
export function nameOf({ metadata }: Pick<Obj, "metadata">): string {
  return metadata.name;
}

/** Gives an object's namespace and name. */
export function placeOf({ metadata: { namespace, name } }: Obj): NamespacedName {
  return namespace ? { namespace, name } : { name };
}

/** Gives the key of the object of a kind that is at this place. */
export function keyFor(kind: Kind<unknown>, { namespace, name }: NamespacedName): Key {
  return { group: groupOf(kind), kind: kind.kind, ...(kind.namespaced && { namespace }), name };
}

/** Gives an object's key. */
export function keyOf(object: Obj): Key {
  return { group: groupOf(object), kind: object.kind, ...placeOf(object) };
}

/** Shows a key to people, as `Kind/namespace/name` or `Kind/name`. It leaves the group out. */
export function keyText({ kind, namespace, name }: Omit<Key, "group">): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

export function keyId(key: Key): string {
  return `${key.group}/${keyText(key)}`;
}

/** Drops the repeats from a list of keys. */
export function uniqueKeys(keys: Key[]): Key[] {
  return uniqueBy(keys, keyId);
}

/** Gives a kind's API group, which is empty for the core kinds. */
export function groupOf(kind: { apiVersion: string } | { group: string }): string {
  return "apiVersion" in kind ? kind.apiVersion.slice(0, Math.max(0, kind.apiVersion.indexOf("/"))) : kind.group;
}

export function versionOf({ apiVersion }: { apiVersion: string }): string {
  return apiVersion.slice(apiVersion.indexOf("/") + 1);
}

/** Gives the name of a custom kind's CRD, which is `plural.group`. */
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

/** Keeps only what names an object, with its uid. */
export function referenceTo({ apiVersion, kind, metadata }: Obj): Pick<Obj, "apiVersion" | "kind" | "metadata"> {
  const { namespace, name, uid } = metadata;
  return { apiVersion, kind, metadata: { namespace, name, uid } };
}

/** Says whether an object is being deleted. */
export function isTerminating(object: Obj): boolean {
  return object.metadata.deletionTimestamp !== undefined;
}

/** Sorts objects by name. */
export function byName(a: Pick<Obj, "metadata">, b: Pick<Obj, "metadata">): number {
  return compareText(a.metadata.name, b.metadata.name);
}

/** Sorts the oldest first. Creation times are whole seconds, so the name breaks ties. */
export function byAge(a: Obj, b: Obj): number {
  return compareText(a.metadata.creationTimestamp ?? "", b.metadata.creationTimestamp ?? "") || byName(a, b);
}
