import type { Result, Write } from "lull";
import {
  type Deployment,
  isTerminating,
  type Kind,
  keyOf,
  matches,
  type NamespacedName,
  type Node,
  type Obj,
  sameKind,
} from "lull/kinds";
import { Settings } from "lull/schema";
import { pino } from "pino";
import { MAX_WRITES } from "../../../shared/api/batch.ts";
import { identityOf } from "../../../shared/api/install.ts";
import { CustomResourceDefinition } from "../../../shared/kube/kinds.ts";
import type { Query } from "../../../shared/kube/reader.ts";
import { contextOf } from "../../../shared/reconcile/client.ts";
import { Pass } from "../../../shared/reconcile/loop.ts";
import { planRound } from "../../../shared/reconcile/round.ts";
import { mergePatch } from "../../../shared/util/json.ts";
import { sameJson } from "../../../shared/util/values.ts";
import { viewOf } from "../node/view.ts";
import { NodeUnit } from "../unit/api.ts";
import { unitRoot } from "../unit/index.ts";
import type { Observed } from "../unit/observe.ts";

export const now = new Date("2030-01-01T12:00:00Z");
/** The plan's context in a pass that has written nothing yet. */
export const firstRound = { now, results: [] };
export const fresh = { room: MAX_WRITES, refused: new Map<string, string>() };

/** The object as the API server would return it. */
export function stored<T extends Obj>(object: T, metadata: Partial<Obj["metadata"]> = {}): T {
  const identity = { uid: `uid-${object.metadata.name}`, resourceVersion: "7", generation: 1 };
  return { ...object, metadata: { ...identity, ...object.metadata, ...metadata } };
}

/** A Deployment with the top of the `managedFields` that lull's apply leaves on it. */
export function appliedByLull(deployment: Deployment): Deployment {
  const fields = Object.fromEntries(Object.keys(deployment.spec ?? {}).map((key) => [`f:${key}`, {}]));
  const managedFields = [{ manager: identityOf("sites"), operation: "Apply", fieldsV1: { "f:spec": fields } }];
  return { ...deployment, metadata: { ...deployment.metadata, managedFields } };
}

export function observed(root: NodeUnit, nodes: Node[], rest: Partial<Observed> = {}): Observed {
  const views = nodes.map((node) => viewOf(stored(node)));
  return {
    root: stored(root),
    nodes: views,
    others: [],
    applied: root.status?.applied ?? [],
    progress: fresh,
    ...rest,
  };
}

const log = pino({ enabled: false });

/** Makes a round's context, whose reader serves the objects that `all` gives. */
export function contextOver(all: () => Obj[]) {
  const list = async (kind: Kind, { labels = {} }: Query = {}, pick = (object: Obj): unknown => object) =>
    all()
      .filter((object) => sameKind(object, kind) && matches(labels, object.metadata.labels))
      .map((object) => pick(object))
      .filter((picked) => picked !== undefined);
  const get = async (kind: Kind, { name }: NamespacedName) =>
    sameKind(kind, CustomResourceDefinition)
      ? { metadata: { name } }
      : all().find((object) => sameKind(object, kind) && object.metadata.name === name);
  const ctx = contextOf({ read: { get, list }, settings: new Settings({}), log });
  return { ...ctx, causes: ["all"], results: [], now: () => now };
}

/** Runs the runtime's `planRound` for a root that already has its finalizer, in a cluster of these objects. */
export function roundOf(def, root: Obj, objects: Obj[] = []) {
  const finalizers = def.finalizer && [def.finalizer.name];
  const ctx = contextOver(() => objects);
  return planRound(def, stored(root, { finalizers }), ctx);
}

class Died extends Error {}

/** Runs the runtime's real pass on a model. It dies after `limit` writes. Returns whether it wrote anything. */
export async function runPass(def, root: Obj, ctx, store: (write: Write) => Result, limit: number) {
  let sent = 0;
  const io = {
    ctx,
    send: async (write: Write) => {
      if (sent++ >= limit) throw new Died();
      return store(write);
    },
    manager: identityOf("sites"),
    streaks: new Map(),
    record: async () => {},
    setAlarm: async () => false,
    widenFilter: async () => 0,
    sleep: async () => {},
  };
  await new Pass(def, { key: keyOf(root), causes: ["all"] }, io).run().catch((error) => {
    if (!(error instanceof Died)) throw error;
  });
  return sent > 0;
}

/** A model of a cluster with Nodes and units, on which the runtime's real passes run. */
export class World {
  readonly nodes: Map<string, Node>;
  readonly units = new Map<string, NodeUnit>();
  #version = 7;

  constructor(nodes: Node[]) {
    this.nodes = new Map(nodes.map((node) => [node.metadata.name, node]));
  }

  /** Runs one pass of a unit, which dies after `limit` writes. Returns whether it wrote anything. */
  async pass(name: string, limit = Number.POSITIVE_INFINITY) {
    const root = this.units.get(name);
    if (!root) return false;
    const ctx = contextOver(() => [...this.nodes.values(), ...this.units.values()].map((object) => stored(object)));
    return runPass(unitRoot, root, ctx, (write) => this.#write(write), limit);
  }

  /** Runs every unit until none has anything to do. */
  async settle() {
    for (let turns = 0; turns < 50; turns++) {
      let wrote = false;
      for (const name of [...this.units.keys()]) wrote = (await this.pass(name)) || wrote;
      if (!wrote) return;
    }
    throw new Error("the units keep undoing each other");
  }

  /** Deletes a unit as the API server does: one that has a finalizer only becomes terminating. */
  delete(name: string) {
    const unit = this.units.get(name);
    if (!unit?.metadata.finalizers?.length) this.units.delete(name);
    else this.units.set(name, stored(unit, { deletionTimestamp: now.toISOString() }));
  }

  #write(write: Write): Result {
    const { op, kind, at, body } = write;
    const objects = sameKind(kind, NodeUnit) ? this.units : this.nodes;
    const before = stored(objects.get(at.name));
    if (write.resourceVersion !== before.metadata.resourceVersion) return { write, outcome: "stale" };
    const after = op === "status" ? { ...before, status: body } : mergePatch(before, body);
    const object = sameJson(before, after) ? before : stored(after, { resourceVersion: String(++this.#version) });
    if (isTerminating(object) && !object.metadata.finalizers?.length) objects.delete(at.name);
    else objects.set(at.name, object);
    return { write, outcome: "done", object };
  }
}
