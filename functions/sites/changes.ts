import type { Context, Watch } from "lull";
import { getAll, type NamespacedName, Node, nameOf, type Obj } from "lull/kinds";
import { NODE_EVENTS } from "lull/schema";
import { NodeGroup } from "./group/api.ts";
import { type NodeView, viewOf } from "./node/view.ts";
import { bare, missingFrom } from "./read.ts";
import { isOffline, NodeUnit } from "./unit/api.ts";

/** The Nodes that a batch of events named, and all units by name. */
export interface NodeChanges {
  nodes: NodeView[];
  gone: string[];
  units: ReadonlyMap<string, NodeUnit>;
}

/** The units that a batch of events named, and all groups. */
export interface UnitChanges {
  units: (Obj & { isOffline: boolean })[];
  gone: string[];
  groups: NodeGroup[];
}

type ToRoots<C> = (changes: C, ctx: Context) => NamespacedName[] | Promise<NamespacedName[]>;

/** Watches Nodes for the roots that `need` them. All roots share the reads, so a heartbeat costs four and no pass. */
export function watchNodes<T>(toRoots: ToRoots<NodeChanges>, need: (root: T) => boolean = () => true): Watch<T> {
  return {
    kind: Node,
    when: (root, { settings }) => settings.get(NODE_EVENTS) && need(root),
    toRoots: async ({ names }, ctx) => toRoots(await ctx.once("nodes", () => readNodes(names, ctx)), ctx),
    // Kubelets never fall quiet, so their events are mapped at most once a second.
    minGapMs: 1000,
  };
}

/** Watches units. All roots share the reads. */
export function watchUnits(toRoots: ToRoots<UnitChanges>): Watch {
  return {
    kind: NodeUnit,
    toRoots: async ({ names }, ctx) => toRoots(await ctx.once("units", () => readUnits(names, ctx)), ctx),
  };
}

async function readNodes(names: string[], { read }: Context): Promise<NodeChanges> {
  const nodes = await getAll(read, Node, { names, few: names.length }, viewOf);
  const units = new Map(await read.list(NodeUnit, {}, (unit) => [nameOf(unit), unit] as const));
  return { nodes, gone: missingFrom(nodes, names), units };
}

async function readUnits(names: string[], { read }: Context): Promise<UnitChanges> {
  const [units, groups] = await Promise.all([
    getAll(read, NodeUnit, { names }, (unit) => ({ ...bare(unit), isOffline: isOffline(unit) })),
    read.list(NodeGroup),
  ]);
  return { units, gone: missingFrom(units, names), groups };
}
