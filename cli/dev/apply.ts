import { isTrue } from "../../shared/kube/conditions.ts";
import { CustomResourceDefinition } from "../../shared/kube/kinds.ts";
import { type Kind, keyOf, keyText, type Obj, placeOf } from "../../shared/kube/objects.ts";
import { createReader, type Reader } from "../../shared/kube/reader.ts";
import type { Rest } from "../../shared/kube/rest.ts";
import { sendWrite } from "../../shared/reconcile/send-write.ts";
import { until } from "./loopback.ts";

/** Applies objects of any kind, server-side, as `kubectl apply` would. */
export class Applier {
  readonly read: Reader;
  readonly #rest: Rest;
  readonly #signal: AbortSignal;
  readonly #kinds = new Map<string, Kind>();

  constructor(rest: Rest, signal: AbortSignal) {
    this.#rest = rest;
    this.#signal = signal;
    this.read = createReader(rest);
  }

  async kindOf({ apiVersion, kind }: Pick<Obj, "apiVersion" | "kind">): Promise<Kind> {
    const id = `${apiVersion} ${kind}`;
    const found =
      this.#kinds.get(id) ??
      (await until(`the kind ${id}`, () => this.read.discover(apiVersion, kind), this.#signal, 20_000));
    this.#kinds.set(id, found);
    return found;
  }

  /** Applies them in order, and resolves with them as stored. One that names no namespace goes into `namespace`. */
  async apply(objects: Obj[], namespace = "default"): Promise<Obj[]> {
    const stored: Obj[] = [];
    for (const object of objects) {
      this.#signal.throwIfAborted();
      const kind = await this.kindOf(object);
      const body = kind.namespaced
        ? { ...object, metadata: { ...object.metadata, namespace: object.metadata.namespace ?? namespace } }
        : object;
      const result = await sendWrite(this.#rest, { op: "apply", kind, at: placeOf(body), body });
      if (result.outcome === "refused") throw new Error(result.message);
      if (result.outcome === "stale" || !result.object)
        throw new Error(`could not apply ${keyText(keyOf(body))}: is its namespace there?`);
      stored.push(result.object);
    }
    for (const { metadata } of stored.filter(({ kind }) => kind === CustomResourceDefinition.kind)) {
      const isServed = async (): Promise<boolean> => {
        const crd = await this.read.get(CustomResourceDefinition, metadata);
        return crd !== undefined && isTrue(crd, "Established");
      };
      await until(`the CRD ${metadata.name}`, isServed, this.#signal);
    }
    return stored;
  }
}
