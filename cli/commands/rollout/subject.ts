import { includesKind, type Key, type Kind, keyText, type Obj } from "../../../shared/kube/objects.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import type { Reader } from "../../../shared/kube/reader.ts";
import type { Connection } from "../cluster/connect.ts";
import { parseTarget } from "../cluster/target.ts";

/** The root that a verb of `lull rollout` is about. */
export class Subject {
  readonly name: string;
  readonly read: Reader;
  readonly #connection: Connection;
  readonly #kind: Kind;
  readonly #key: Key;

  /** Throws unless `text` names a root of one of `kinds`. */
  constructor(connection: Connection, text: string, kinds: Kind<unknown>[]) {
    const { def, key } = parseTarget(text, connection.namespace);
    if (!includesKind(kinds, key))
      throw new Error(`this does not work on ${key.kind}, only on ${kinds.map(({ kind }) => kind).join(", ")}`);
    this.name = keyText(key);
    this.read = connection.read;
    this.#connection = connection;
    this.#kind = def.kind;
    this.#key = key;
  }

  async get<T extends Obj>(): Promise<T> {
    const root = await this.read.get(this.#kind, this.#key);
    if (!root) throw new Error(`${this.name} does not exist`);
    return root as T;
  }

  /** Sends a merge patch, or a JSON Patch if `body` is an array. It names no version, since each status write moves that. */
  async patch(body: object): Promise<void> {
    const contentType = `application/${Array.isArray(body) ? "json" : "merge"}-patch+json`;
    await this.#connection.rest.call({ method: "PATCH", path: objectPath(this.#kind, this.#key), contentType, body });
  }
}
