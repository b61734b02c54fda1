import { type Reader, util } from "lull";
import type { Kind } from "lull/kinds";
import { applierOf, type Controller } from "../api.ts";
import { ReleaseError } from "../failure.ts";

/** Reads the ConfigMaps and Secrets beside a Controller as its applier. It remembers the last few. */
export class Inputs {
  static readonly #REMEMBERED = 8;
  readonly #found = new Map<string, Promise<unknown>>();

  constructor(
    private readonly root: Controller,
    private readonly read: Reader,
  ) {}

  find<T>(kind: Kind<T>, name: string): Promise<T | undefined> {
    const id = `${kind.kind}/${name}`;
    const { namespace } = this.root.metadata;
    const found = this.#found.get(id) ?? this.read.as(applierOf(this.root)).get(kind, { namespace, name });
    this.#found.delete(id);
    this.#found.set(id, found);
    for (const old of [...this.#found.keys()].slice(0, -Inputs.#REMEMBERED)) this.#found.delete(old);
    return found as Promise<T | undefined>;
  }

  async get<T>(kind: Kind<T>, name: string): Promise<T> {
    const found = await this.find(kind, name);
    if (!found) throw this.missing(kind.kind, name);
    return found;
  }

  missing(kind: string, name: string): ReleaseError {
    return new ReleaseError(
      "SourceError",
      `there is no ${kind} ${util.quote(name)} in ${this.root.metadata.namespace}`,
    );
  }
}
