import {
  type Deployment,
  finishStatus,
  identityOf,
  isRecord,
  type Node,
  type Obj,
  type Write,
} from "../../../shared/index.ts";
import { MAX_WRITES } from "../batch.ts";
import { viewOf } from "../node/view.ts";
import type { NodeUnit } from "../unit/api.ts";
import type { Observed } from "../unit/observe.ts";
import { finalize, plan } from "../unit/plan.ts";

export const now = new Date("2030-01-01T12:00:00Z");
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

/** RFC 7386. */
export function mergePatch(target: unknown, body: unknown) {
  if (!isRecord(body)) return body;
  const merged = new Map(Object.entries(isRecord(target) ? target : {}));
  for (const [key, value] of Object.entries(body)) {
    if (value === null) merged.delete(key);
    else merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged);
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

/** Plays units' plans onto Nodes, one round at a time. */
export class World {
  readonly nodes: Map<string, Node>;
  readonly units = new Map<string, NodeUnit>();

  constructor(nodes: Node[]) {
    this.nodes = new Map(nodes.map((node) => [node.metadata.name, node]));
  }

  /** One round of one unit, which dies after `limit` writes. Returns whether it had anything to do. */
  round(name: string, limit = Number.POSITIVE_INFINITY) {
    const root = this.units.get(name);
    if (!root) return false;
    const seen = observed(root, [...this.nodes.values()], { others: [...this.units.values()] });
    const planned = root.metadata.deletionTimestamp ? finalize(seen, now) : { ...plan(seen, now), release: false };
    for (const write of planned.writes.slice(0, limit)) this.#write(write);
    if (planned.release) return this.units.delete(name);
    if (planned.writes.length === 0) this.units.set(name, { ...root, status: finishStatus(root, planned.status, now) });
    return planned.writes.length > 0;
  }

  /** Runs every unit until none has anything to do. */
  settle() {
    for (let rounds = 0; rounds < 50; rounds++)
      if (![...this.units.keys()].map((name) => this.round(name)).includes(true)) return;
    throw new Error("the units keep undoing each other");
  }

  #write({ op, at: { name }, body }: Write) {
    if (op === "status") this.units.set(name, { ...this.units.get(name), status: body });
    else this.nodes.set(name, mergePatch(this.nodes.get(name), body));
  }
}
