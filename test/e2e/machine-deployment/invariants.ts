import { conditionOf, controllerOf, isTerminating, Node, type Obj } from "lull/kinds";
import {
  DELETE_ANNOTATION,
  Machine,
  MachineDeployment,
  MachineSet,
  REVISION,
  UNHEALTHY_AFTER,
} from "../../../functions/machine-deployment/api.ts";
import type { Change } from "../../../shared/api/watches.ts";
import type { TestCluster } from "../../support/cluster.ts";

export interface Sighting {
  change: Change;
  object: Obj;
  seenAt: number;
}

/**
 * Watches MachineDeployments, sets, Machines and Nodes, and checks the bounds at every create and delete.
 * Four watches arrive in no common order, so their events are replayed by resourceVersion, which one etcd keeps in order.
 */
export class Invariants {
  readonly #sightings: Sighting[] = [];
  readonly #excused = new Set<string | undefined>();

  async watch(cluster: TestCluster, signal?: AbortSignal) {
    for (const kind of [MachineDeployment, MachineSet, Machine, Node])
      await cluster.watch<Obj>(kind, (change, object) => this.#sightings.push({ change, object, seenAt: Date.now() }), {
        signal,
      });
    return this;
  }

  /** Says that the test itself deletes this Machine. */
  excuse(machine: Obj) {
    this.#excused.add(machine.metadata.uid);
  }

  /** Everything seen so far, in the order in which it was stored. */
  history() {
    const version = ({ object }: Sighting) => Number(object.metadata.resourceVersion);
    return this.#sightings.toSorted((a, b) => version(a) - version(b));
  }

  /** Each create that passed replicas + maxSurge, and each delete that broke maxUnavailable or max-unhealthy. */
  violations() {
    const world = new Map<string | undefined, Obj>();
    const deploymentOfSet = new Map<string | undefined, string | undefined>();
    const deploymentOf = (machine: Obj) => world.get(deploymentOfSet.get(controllerOf(machine)?.uid));
    const faults: string[] = [];

    for (const { change, object, seenAt } of this.history()) {
      const { uid, name, annotations } = object.metadata;
      const before = world.get(uid);
      if (change === "delete") world.delete(uid);
      else world.set(uid, object);
      if (object.kind === MachineSet.kind) deploymentOfSet.set(uid, controllerOf(object)?.uid);
      const deployment = object.kind === Machine.kind ? (deploymentOf(object) as MachineDeployment) : undefined;
      const deleted = before && !isTerminating(before) && (change === "delete" || isTerminating(object));
      if (!deployment || !(change === "add" || deleted)) continue;

      const all = [...world.values()];
      const fleet = all.filter((each) => each.kind === Machine.kind && deploymentOf(each) === deployment);
      const { most, fewest } = limitsOf(deployment);
      if (change === "add" && fleet.length > most) faults.push(`ceiling: ${name} made ${fleet.length}, above ${most}`);
      if (!deleted || isTerminating(deployment) || annotations?.[DELETE_ANNOTATION] || this.#excused.has(uid)) continue;
      const isAvailable = (machine: Obj) => {
        const nodeName = (machine as Machine).status?.nodeRef?.name;
        const node = all.find(({ kind, metadata }) => kind === Node.kind && metadata.name === nodeName);
        const { status, lastTransitionTime = "" } = (node && conditionOf(node, "Ready")) ?? {};
        const wait = (deployment.spec.minReadySeconds ?? 0) * 1000;
        return !isTerminating(machine) && status === "True" && Date.parse(lastTransitionTime) + wait <= seenAt;
      };
      const left = fleet.filter(isAvailable).length;
      if (isAvailable(before) && left < fewest) faults.push(`floor: ${name} left ${left} available, below ${fewest}`);

      // A Machine of the current set, in a pool that has no surplus, can only have been replaced as dead.
      const { metadata, spec } = deployment;
      const isCurrent = (machine: Obj) =>
        world.get(controllerOf(machine)?.uid)?.metadata.annotations?.[REVISION] === metadata.annotations?.[REVISION];
      const others = fleet.filter((each) => each.metadata.uid !== uid);
      const isSurplus = others.filter((each) => isCurrent(each) && !isTerminating(each)).length >= spec.replicas;
      if (!metadata.annotations?.[UNHEALTHY_AFTER] || !isCurrent(before) || isSurplus) continue;
      const unready = 1 + others.filter((each) => !isAvailable(each)).length;
      if (isAvailable(before)) faults.push(`health: ${name} was available`);
      if (others.some(isTerminating)) faults.push(`health: ${name} went while another Machine terminated`);
      if (unready > Math.max(1, 0.4 * spec.replicas)) faults.push(`health: ${name} was one of ${unready} unready`);
    }
    return faults;
  }
}

/** Worked out here a second time, so that a fault in the function's arithmetic cannot hide itself. */
function limitsOf({ spec: { replicas = 1, strategy } }: MachineDeployment) {
  if (strategy?.type === "Recreate") return { most: replicas, fewest: 0 };
  if (strategy?.type === "OnDelete") return { most: replicas, fewest: replicas };
  const count = (value: number | string) =>
    typeof value === "string" ? (Number.parseInt(value, 10) * replicas) / 100 : value;
  const surge = Math.ceil(count(strategy?.rollingUpdate?.maxSurge ?? 1));
  const unavailable = Math.floor(count(strategy?.rollingUpdate?.maxUnavailable ?? 0));
  return { most: replicas + surge, fewest: replicas - (surge + unavailable === 0 ? 1 : unavailable) };
}
