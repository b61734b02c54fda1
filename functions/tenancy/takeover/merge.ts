import { runtime, util } from "lull";
import type { Manifest, Obj } from "lull/kinds";
import { isOperatorsEntry } from "../release/annotations.ts";
import { type FieldSet, fieldsOfAll, hasParts, keyFieldsIn, keysIn, partOf } from "./fields.ts";

/*
 * The operator stored no manifest, so lull builds one from the live object. It has the chart's fields and the operator's,
 * each with its live value. To apply that changes nothing, and the next revision can remove what has left the chart.
 */

export interface Merged {
  body: Manifest;
  /** The fields in which the chart asks for something else than the object has. */
  differing: string[];
}

export interface Merging {
  /** The fields that are random, or come from the clock. They never count as differing. */
  varying: string[];
  /** Gives each differing field the chart's value, and leaves out the operator's other fields. */
  prefersChart: boolean;
}

/** One field, as the chart has it and as the cluster does. */
interface Field {
  path: (string | number)[];
  asked: unknown;
  live: unknown;
  /** The operator's part of the field, and the part that has any manager. */
  own?: FieldSet;
  managed?: FieldSet;
  /** Whether it lies in a value that an apply replaces whole. */
  isAtomic?: boolean;
  /** The names of its key's fields, if it is an item of a list. */
  keys?: string[];
}

type Context = Merging & Pick<Merged, "differing">;

export function mergeLive(rendered: Manifest, live: Obj, merging: Merging): Merged {
  const entries = live.metadata.managedFields ?? [];
  const ctx: Context = { ...merging, differing: [] };
  const [own, managed] = [
    fieldsOfAll(merging.prefersChart ? [] : entries.filter(isOperatorsEntry)),
    fieldsOfAll(entries),
  ];
  const merged = mergeMap({ path: [], asked: contentOf(rendered), live: contentOf(live), own, managed }, ctx);
  const { apiVersion, kind, metadata, spec } = rendered;
  const body = {
    ...merged,
    apiVersion,
    kind,
    metadata: { ...mapIn(merged.metadata), name: metadata.name, namespace: metadata.namespace },
    ...(util.isRecord(spec) && "replicas" in spec && { spec: { ...mapIn(merged.spec), replicas: spec.replicas } }),
  };
  return { body, differing: ctx.differing };
}

/** It leaves out `replicas`, since an autoscaler may change that at any time: see `keepingScale`. */
function contentOf({ apiVersion: _version, kind: _kind, status: _status, metadata, spec, ...rest }: Obj): object {
  const { labels, annotations, finalizers, ownerReferences } = metadata;
  return {
    ...rest,
    metadata: { labels, annotations, finalizers, ownerReferences },
    spec: util.isRecord(spec) ? { ...spec, replicas: undefined } : spec,
  };
}

function merge(field: Field, ctx: Context): unknown {
  const { asked, live, own, managed } = field;
  if (asked === undefined && !own && !field.isAtomic) return undefined;
  if (live === undefined || live === null) return runtime.firstLack(asked, live) ? differ(field, ctx) : undefined;
  // Some of an object's metadata has no manager, so `metadata` itself is never atomic.
  const isAtomic = field.isAtomic || (!hasParts(managed) && runtime.fieldText(field.path) !== "metadata");
  if (util.isRecord(live) && util.isRecord(asked ?? {})) return mergeMap({ ...field, isAtomic }, ctx);
  const items = asked ?? [];
  if (Array.isArray(live) && Array.isArray(items)) {
    if (!isAtomic) return mergeKeyed(field, items, live, ctx);
    if (items.length > 0 && items.length !== live.length) return differ(field, ctx);
    return live.map((each, i) => merge({ path: [...field.path, i], asked: items[i], live: each, isAtomic }, ctx));
  }
  // The API server fills in an empty text or a zero, but leaves a false as it is.
  return runtime.firstLack(asked, live) || (asked === false && live === true) ? differ(field, ctx) : live;
}

function mergeMap(field: Field, ctx: Context): Record<string, unknown> {
  const [asked, live] = [mapIn(field.asked), mapIn(field.live)];
  const entries = [...new Set([...Object.keys(asked), ...Object.keys(live)])].map((name) => {
    const part: Field = {
      path: [...field.path, name],
      asked: util.getOwn(asked, name) ?? undefined,
      live: util.getOwn(live, name),
      own: partOf(field.own, `f:${name}`),
      managed: partOf(field.managed, `f:${name}`),
      isAtomic: field.isAtomic || field.keys?.includes(name),
    };
    return [name, merge(part, ctx)] as const;
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Merges a list whose items have keys. It keeps the live order, since another order of `env` would restart the Pods. */
function mergeKeyed({ path, own, managed }: Field, asked: unknown[], live: unknown[], ctx: Context): unknown[] {
  const keyOf = keysIn(managed);
  const unmatched = new Set(asked.keys());
  const positions = util.groupBy([...unmatched], (i) => keyOf(asked[i]));
  const items = live.map((item) => {
    const key = keyOf(item);
    // An item that another party has added is not the release's.
    if (key === undefined) return undefined;
    const index = positions.get(key)?.shift();
    const known = { live: item, own: partOf(own, key), managed: partOf(managed, key), keys: keyFieldsIn(key) };
    if (index !== undefined) {
      unmatched.delete(index);
      return merge({ ...known, path: [...path, index], asked: asked[index] }, ctx);
    }
    const field = { ...known, path, asked: undefined };
    return known.own && differ({ ...field, live: merge(field, ctx) }, ctx);
  });
  const added = [...unmatched].map((i) => differ({ path: [...path, i], asked: asked[i], live: undefined }, ctx));
  return [...items, ...added].filter((item) => item !== undefined);
}

function differ({ path, asked, live }: Field, ctx: Context): unknown {
  const text = runtime.fieldText(path);
  if (live !== undefined && ctx.varying.includes(text)) return live;
  if (!ctx.differing.includes(text)) ctx.differing.push(text);
  return ctx.prefersChart ? asked : live;
}

function mapIn(value: unknown): Record<string, unknown> {
  return util.isRecord(value) ? value : {};
}
