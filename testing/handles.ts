import type { Kind, NamespacedName, Obj } from "../shared/kube/objects.ts";
import type { Query } from "../shared/kube/reader.ts";

/** A real control plane with a project's functions running on it. A test acts on it as the administrator. */
export interface Cluster {
  /** Makes a namespace, waits until its events are heard, and gives its name. */
  namespace(name?: string): Promise<string>;
  /** Applies objects on the server's side, and gives them as stored. `namespace` is for those that name none. */
  apply(objects: object[], namespace?: string): Promise<Obj[]>;
  /** Reads an object, and throws if there is none. */
  get<T>(kind: Kind<T>, at: NamespacedName): Promise<T>;
  /** Reads an object, if there is one. */
  find<T>(kind: Kind<T>, at: NamespacedName): Promise<T | undefined>;
  /** Lists objects. */
  list<T>(kind: Kind<T>, query?: Query): Promise<T[]>;
  /** Sends a merge patch, or a JSON Patch if `body` is an array, with no precondition. */
  patch<T>(kind: Kind<T>, at: NamespacedName, body: object, subresource?: string): Promise<T>;
  /** Deletes an object, if there is one. `options` are Kubernetes' DeleteOptions. */
  delete(kind: Kind<unknown>, at: NamespacedName, options?: object): Promise<void>;
  /** Waits until a root's condition is current and has this reason, or else is True. `type` is Ready unless given. */
  waitFor<T extends Obj>(
    kind: Kind<T>,
    at: NamespacedName,
    reason?: string,
    type?: string,
    timeoutMs?: number,
  ): Promise<T>;
  /** Polls until `probe` gives something truthy, for a minute unless `timeoutMs` is given. */
  until<T>(what: string, probe: () => T | Promise<T>, timeoutMs?: number): Promise<NonNullable<T>>;
  /** Waits until the broker has had nothing to do for a moment. */
  settled(timeoutMs?: number): Promise<void>;
  /** Has a function reconcile every root, and gives its counts. No sweep runs unless a test asks for it. */
  sweep(functionName: string): Promise<{ roots: number; changes: number; deferred: number; failed: number }>;
  /** Runs kubectl. It resolves with the output, and rejects with the error output. */
  kubectl(args: string[], input?: string): Promise<string>;
}
