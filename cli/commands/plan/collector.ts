import { hasCode } from "../../../shared/kube/errors.ts";
import { Event, metadataOf, Namespace } from "../../../shared/kube/kinds.ts";
import {
  crdNameOf,
  includesKind,
  isTerminating,
  type Kind,
  type Obj,
  sameKind,
  withoutFields,
} from "../../../shared/kube/objects.ts";
import { removeFinalizer } from "../../../shared/reconcile/finalizer.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { summarize } from "../../../shared/util/text.ts";
import { sortedUnique } from "../../../shared/util/values.ts";
import type { Connection } from "../cluster/connect.ts";
import { ROOTS } from "../cluster/target.ts";
import { type Entry, entryText, wholeOf } from "./overlay.ts";
import { type Served, servedKinds } from "./resources.ts";
import { CONTAINERS, lingers, type Store } from "./store.ts";
import { viewOf } from "./view.ts";

interface Found {
  kind: Kind<unknown>;
  object: Obj;
}

const LISTS_AT_ONCE = 8;
const KUBERNETES_FINALIZER = /^(foregroundDeletion|orphan)$|(^|\.)(kubernetes|k8s)\.io(\/|$)/;

/** Does in a plan what Kubernetes does after a delete: it empties namespaces and CRDs, and collects dependents. */
export class Collector {
  readonly #connection: Connection;
  readonly #store: Store;
  #served: Promise<Served> | undefined;
  /** The metadata of all stored objects, by namespace. The whole cluster's is under undefined. */
  readonly #listed = new Map<string | undefined, Promise<Found[]>>();
  readonly #unlisted = new Set<string>();
  readonly #foreignFinalizers = new Set<string>();
  /** How many of the overlay's gone objects have had their dependents collected. */
  #ownersSeen = 0;

  constructor(connection: Connection, store: Store) {
    this.#connection = connection;
    this.#store = store;
  }

  /** Says what it could not see, and what it took for granted. */
  get unknown(): string[] {
    const [unlisted, finalizers] = [this.#unlisted, this.#foreignFinalizers].map((each) =>
      summarize(sortedUnique(each), ", "),
    );
    return [
      unlisted && `A delete may take more with it, since these could not be listed: ${unlisted}.`,
      finalizers && `It assumes that others remove their finalizers: ${finalizers}.`,
    ].flatMap((each) => each || []);
  }

  served(): Promise<Served> {
    this.#served ??= servedKinds(this.#connection.rest);
    return this.#served;
  }

  /** Goes on until all that is still terminating waits for one of lull's finalizers. */
  async collect(): Promise<void> {
    for (let isBusy = true; isBusy; ) {
      isBusy = await this.#collectDependents();
      for (const entry of this.#store.overlay.entries) isBusy = (await this.#terminate(entry)) || isBusy;
    }
  }

  /** Takes a terminating object one step on, and says whether it could. */
  async #terminate(entry: Entry): Promise<boolean> {
    const { kind, at, after } = entry;
    if (!after || !isTerminating(after) || isHeldByLull(after)) return false;
    if (includesKind(CONTAINERS, kind)) {
      const contents = await this.#contentsOf(entry);
      const live = contents.filter(({ object }) => !isTerminating(object));
      for (const each of live) await this.#delete(each, entry, `it is in ${entryText(entry)}`);
      if (live.length > 0) return true;
      if (contents.some(({ object }) => isHeldByLull(object))) return false;
    }
    for (const name of after.metadata.finalizers ?? [])
      if (!KUBERNETES_FINALIZER.test(name)) this.#foreignFinalizers.add(name);
    this.#store.overlay.put(kind, at, after, undefined).deletion ??= { reason: "it was already being deleted" };
    return true;
  }

  /** Deletes the objects whose last owner has gone since the last call, and says whether any owner had. */
  async #collectDependents(): Promise<boolean> {
    const { gone } = this.#store.overlay;
    const fresh = [...gone.values()].slice(this.#ownersSeen);
    this.#ownersSeen = gone.size;
    const namespaces = new Set(fresh.map(({ at }) => at.namespace));
    for (const namespace of namespaces.has(undefined) ? [undefined] : namespaces)
      for (const each of await this.#objectsIn(namespace)) {
        const owners = (each.object.metadata.ownerReferences ?? []).map(({ uid }) => gone.get(uid));
        if (owners[0] && owners.every(Boolean) && !isTerminating(each.object))
          await this.#delete(each, owners[0], `${entryText(owners[0])} owns it`);
      }
    return fresh.length > 0;
  }

  async #delete({ kind, object }: Found, cause: Entry, reason: string): Promise<void> {
    // A root that terminates is still planned, so it needs more than its metadata.
    const view = viewOf(this.#connection.read, this.#store.overlay);
    const seen = lingers(kind, object) ? await view.get(wholeOf(kind), object.metadata) : object;
    if (seen) this.#store.delete(kind, seen, { reason, with: cause.deletion?.with ?? entryText(cause) });
  }

  async #contentsOf({ kind, at: { name } }: Entry): Promise<Found[]> {
    if (sameKind(kind, Namespace)) return this.#objectsIn(name);
    return (await this.#objectsIn(undefined)).filter((each) => crdNameOf(each.kind) === name);
  }

  /** Lists the objects in a namespace or in the cluster as the plan has them. */
  async #objectsIn(namespace: string | undefined): Promise<Found[]> {
    const listing = this.#listed.get(undefined) ?? this.#listed.get(namespace) ?? this.#list(namespace);
    const { overlay } = this.#store;
    const isAsked = ({ object: { metadata } }: Found): boolean =>
      (namespace ?? metadata.namespace) === metadata.namespace;
    const stored = (await listing).filter((each) => isAsked(each) && !overlay.find(each.kind, each.object.metadata));
    return [
      ...stored,
      ...overlay.entries.flatMap(({ kind, after }) => (after ? { kind, object: after } : [])).filter(isAsked),
    ];
  }

  #list(namespace: string | undefined): Promise<Found[]> {
    const listing = this.served().then(async ({ kinds, silent }) => {
      for (const apiVersion of silent) this.#unlisted.add(apiVersion);
      const inScope = kinds.filter((kind) => kind.kind !== Event.kind && (kind.namespaced || namespace === undefined));
      const lists = await mapLimit(inScope, LISTS_AT_ONCE, (kind) =>
        this.#connection.read
          .list(metadataOf(kind), { namespace }, (object) => ({ kind, object: withoutFields(object) }))
          .catch((error) => {
            if (!hasCode(error, 404)) this.#unlisted.add(kind.plural);
            return [];
          }),
      );
      return lists.flat();
    });
    this.#listed.set(namespace, listing);
    return listing;
  }
}

function isHeldByLull(object: Obj): boolean {
  return ROOTS.some(({ def }) => sameKind(def.kind, object) && removeFinalizer(def, object));
}
