import { util } from "lull";
import { acceptsTakeover, type Obj } from "lull/kinds";
import { textMap } from "lull/schema";
import { TAKEN_OVER_ANNOTATION } from "./labels.ts";

/*
 * A hold keeps one field of a child as KubeGems left it, although lull would write something else. Holds begin only in
 * the pass that adopts the child. After that they can only end, so no later edit is ever taken for KubeGems'.
 */

/** Maps each held field to a hash of the values that its hold rests on. */
export type HeldFields = Record<string, string>;

export const heldSchema = textMap({
  description: "What lull keeps as KubeGems left it until the takeover is accepted, each with a hash of its values.",
});

/** Decides which fields stay held in one round, and collects them. */
export class Holds {
  readonly #earlier: HeldFields | "any";
  readonly #kept = new Map<string, string>();

  /** `earlier` has the holds that are in force. It is `any` in the pass that adopts. */
  constructor(root: Obj, earlier: HeldFields | "any" = {}) {
    this.#earlier = acceptsTakeover(root) ? {} : earlier;
  }

  /** Says whether a field that is not as lull wants it stays so. Its hold ends once any of `values` changes. */
  keeps(field: string, ...values: unknown[]): boolean {
    if (this.#earlier !== "any" && util.getOwn(this.#earlier, field) === undefined) return false;
    const hash = util.sha256(util.canonicalJson(values.map((value) => value ?? null))).slice(0, 16);
    if (this.#earlier !== "any" && this.#earlier[field] !== hash) return false;
    this.#kept.set(field, hash);
    return true;
  }

  get fields(): string[] {
    return [...this.#kept.keys()].sort();
  }

  /** Gives the holds for a status, or undefined if there is none. */
  get record(): HeldFields | undefined {
    return this.#kept.size > 0 ? Object.fromEntries(this.#kept) : undefined;
  }

  /** Gives the holds as an annotation, which is written together with the adoption and is part of a backup. */
  get annotation(): Record<string, string> {
    return { [TAKEN_OVER_ANNOTATION]: util.canonicalJson(this.record ?? {}) };
  }
}

/** Reads the holds from a child's annotation. It gives undefined if the child has none. */
export function heldIn(child: Obj | undefined): HeldFields | undefined {
  const text = child?.metadata.annotations?.[TAKEN_OVER_ANNOTATION];
  if (text === undefined) return undefined;
  const parsed = util.jsonIn(text);
  return Object.fromEntries(
    Object.entries(util.isRecord(parsed) ? parsed : {}).map(([key, hash]) => [key, String(hash)]),
  );
}
