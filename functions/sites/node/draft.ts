import { util } from "lull";
import { type ItemId, partsOf, type Taint, taintId, UNSCHEDULABLE, valueOn } from "./items.ts";
import { RECORD_ANNOTATION, type RecordEntry } from "./record.ts";
import type { NodeView } from "./view.ts";

/** Collects changes to a Node's items and to its record. They go in one patch, so that the two never disagree. */
export class Draft {
  readonly record: Map<ItemId, RecordEntry>;
  readonly #node: NodeView;
  /** The new values. Null removes an item, as in a merge patch. */
  readonly #edits = new Map<ItemId, string | null>();

  constructor(node: NodeView) {
    this.#node = node;
    this.record = new Map(node.record);
  }

  set(id: ItemId, value: string, units: string[]): void {
    this.#edits.set(id, value);
    this.record.set(id, { value, units: util.sortedUnique(units) });
  }

  remove(id: ItemId): void {
    this.#edits.set(id, null);
    this.record.delete(id);
  }

  /** Adds a unit to the holders of a value that the Node already has. */
  join(id: ItemId, value: string, unit: string): void {
    const entry = this.record.get(id);
    this.record.set(id, { value, units: util.sortedUnique([...(entry?.value === value ? entry.units : []), unit]) });
  }

  /** Takes a unit off an entry, and keeps the value. */
  leave(id: ItemId, unit: string): void {
    const entry = this.record.get(id);
    const units = entry?.units.filter((each) => each !== unit) ?? [];
    if (entry && units.length > 0) this.record.set(id, { value: entry.value, units });
    else this.record.delete(id);
  }

  /** Gives the merge patch, if anything has changed. */
  toPatch(): object | undefined {
    const record = Object.fromEntries(this.record);
    if (this.#edits.size === 0 && util.sameJson(record, Object.fromEntries(this.#node.record))) return undefined;

    const labels = this.#editsOf("label").map(([id, value]) => [partsOf(id).key, value]);
    const annotations = this.#editsOf("annotation").map(([id, value]) => [partsOf(id).key, value]);
    const recordText = this.record.size > 0 ? util.canonicalJson(record) : null;
    const spec = {
      ...(this.#editsOf("taint").length > 0 && { taints: this.#taints() }),
      ...(this.#edits.has(UNSCHEDULABLE) && { unschedulable: this.#edits.get(UNSCHEDULABLE) ? true : null }),
    };
    return {
      metadata: {
        ...(labels.length > 0 && { labels: Object.fromEntries(labels) }),
        annotations: { ...Object.fromEntries(annotations), [RECORD_ANNOTATION]: recordText },
      },
      ...(Object.keys(spec).length > 0 && { spec }),
    };
  }

  #editsOf(type: string): [ItemId, string | null][] {
    return [...this.#edits].filter(([id]) => partsOf(id).type === type);
  }

  /** Gives all taints, since a merge patch replaces the whole list. Other writers' taints keep their order. */
  #taints(): Taint[] {
    const edited = (id: ItemId, value: string | null): Taint[] => {
      const { key, effect } = partsOf(id);
      return value === null ? [] : [{ key, effect, ...(value && { value }) }];
    };
    const present = this.#node.taints.flatMap((taint) => {
      const edit = this.#edits.get(taintId(taint));
      return edit === undefined ? [taint] : edited(taintId(taint), edit);
    });
    const added = this.#editsOf("taint").filter(([id]) => valueOn(this.#node, id) === undefined);
    return [...present, ...added.flatMap(([id, value]) => edited(id, value))];
  }
}
