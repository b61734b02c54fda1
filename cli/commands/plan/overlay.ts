import { guessedPlural } from "../../../shared/kube/kinds.ts";
import {
  type Kind,
  keyId,
  keyOf,
  keyText,
  kindId,
  type NamespacedName,
  type Obj,
  sameType,
  uidOf,
} from "../../../shared/kube/objects.ts";
import { sha256, timestamp } from "../../../shared/util/values.ts";

/** An object that a plan sees otherwise than the cluster has it. */
export interface Entry {
  kind: Kind<unknown>;
  at: NamespacedName;
  /** The object before the plan, with the user's files applied. It is undefined if the plan makes the object. */
  before?: Obj;
  /** The object now. It is undefined once the object is gone. */
  after?: Obj;
  /** Names the roots that wrote to it. */
  by: string[];
  /** Is set once it is deleted. `with` names the deleted object that took it along. */
  deletion?: { reason: string; with?: string };
  /** Is set if its content may be secret. */
  withheld?: boolean;
  /** Is set if the plan takes another controller to make the object. */
  isAssumed?: boolean;
  /** Only this function sees the object, since too little is known of it for any other. */
  onlyFor?: string;
}

/** The changes of a plan, which are laid over the cluster's objects. */
export class Overlay {
  /** The entries of the objects that have gone, by their uid. */
  readonly gone = new Map<string, Entry>();
  /** The entries, by their kind's id and then by their place. */
  readonly #entries = new Map<string, Map<string, Entry>>();
  readonly #changed = new Set<Entry>();

  get entries(): Entry[] {
    return [...this.#entries.values()].flatMap((entries) => [...entries.values()]);
  }

  /** Gives the entries of a kind, by `placeId`. */
  of(kind: Kind<unknown>): ReadonlyMap<string, Entry> {
    const ofKind = kind.byPlural
      ? [...this.#entries.values()].find(([first]) => first && isOf(kind, first[1].kind))
      : this.#entries.get(kindId(kind));
    return ofKind ?? new Map();
  }

  find(kind: Kind<unknown>, at: NamespacedName): Entry | undefined {
    return this.of(kind).get(placeId(kind, at));
  }

  /** Stores an object's next state. `seen` is its state until now, which the first change keeps as `before`. */
  put(kind: Kind<unknown>, at: NamespacedName, seen: Obj | undefined, after: Obj | undefined): Entry {
    const entries = this.#entries.get(kindId(kind)) ?? new Map<string, Entry>();
    const place = { ...(kind.namespaced && { namespace: at.namespace }), name: at.name };
    const entry = entries.get(placeId(kind, at)) ?? { kind: wholeOf(kind), at: place, before: seen, by: [] };
    entry.after = after;
    if (seen && !after) this.gone.set(uidOf(seen), entry);
    this.#entries.set(kindId(kind), entries.set(placeId(kind, at), entry));
    this.#changed.add(entry);
    return entry;
  }

  /** Gives the entries that have changed since the last call. */
  takeChanged(): Entry[] {
    const changed = [...this.#changed];
    this.#changed.clear();
    return changed;
  }
}

export function placeId({ namespaced }: Kind<unknown>, { namespace, name }: NamespacedName): string {
  return namespaced ? `${namespace}/${name}` : name;
}

export function entryText({ kind, at }: Pick<Entry, "kind" | "at">): string {
  return keyText({ kind: kind.kind, ...at });
}

export function isOf(kind: Kind<unknown>, object: Pick<Obj, "apiVersion" | "kind">): boolean {
  if (!kind.byPlural) return sameType(kind, object);
  return kind.apiVersion === object.apiVersion && kind.plural === guessedPlural(object.kind);
}

export function wholeOf(kind: Kind<unknown>): Kind {
  return { ...(kind as Kind), metadataOnly: false };
}

/**
 * Stamps a new object as the API server would. The uid comes from the name, so that a plan is the same each time.
 * `salt` tells an object from an earlier one of its name.
 */
export function asNew(object: Obj, now: Date, salt = ""): Obj {
  const uid = sha256(keyId(keyOf(object)) + salt).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
  const stamps = { uid, resourceVersion: "1", generation: 1, creationTimestamp: timestamp(now) };
  return { ...object, metadata: { ...object.metadata, ...stamps } };
}

/** Gives an object a version that differs from the one that it has. */
export function withNextVersion<T extends Obj>(object: T): T {
  const resourceVersion = `${BigInt(object.metadata.resourceVersion ?? 0) + 1n}`;
  return { ...object, metadata: { ...object.metadata, resourceVersion } };
}
