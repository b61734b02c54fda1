import { isTerminating, type Kind, keyText, type Obj, placeOf } from "lull/kinds";
import { afterEach, beforeAll, expect } from "vitest";
import { Machine, MachineDeployment, MachineSet, REVISION } from "../../../functions/machine-deployment/api.ts";
import { sameJson } from "../../../shared/util/values.ts";
import type { TestCluster } from "../../support/cluster.ts";
import { Invariants } from "./invariants.ts";
import { aDeployment, FUNCTION } from "./objects.ts";

const HOLD = "example.com/hold";

/** Checks the bounds after each test of the file, and gives a way to start a MachineDeployment. */
export function usePools(cluster: TestCluster) {
  const invariants = new Invariants();
  beforeAll(async () => {
    await invariants.watch(cluster);
  });
  afterEach(() => expect(invariants.violations()).toEqual([]));
  const poolOf = (name: string, namespace = "default", kind: Kind<Obj> = MachineDeployment) =>
    new Pool(cluster, invariants, kind, { namespace, name });
  const start = async (name: string, spec: object = {}) => {
    await cluster.apply([aDeployment(name, spec)]);
    await poolOf(name).is("Ready");
    return poolOf(name);
  };
  return { invariants, poolOf, start };
}

/** A root, with the sets and Machines that have its `pool` label. */
export class Pool {
  constructor(
    readonly cluster: TestCluster,
    readonly invariants: Invariants,
    readonly kind: Kind<Obj>,
    readonly at: { namespace: string; name: string },
  ) {}

  get key() {
    return keyText({ kind: this.kind.kind, ...this.at });
  }

  get #query() {
    return { namespace: this.at.namespace, labels: { matchLabels: { pool: this.at.name } } };
  }

  root() {
    return this.cluster.get(this.kind, this.at) as Promise<MachineDeployment>;
  }

  change(spec: object, metadata: object = {}) {
    return this.cluster.patch(this.kind, this.at, { metadata, spec });
  }

  is(type: string, reason?: string, timeoutMs?: number) {
    return this.cluster.waitFor(this.kind, this.at, reason, type, timeoutMs) as Promise<MachineDeployment>;
  }

  /** Runs a pass. Once it has ended, whatever the function would do about the present state is done. */
  reconcile() {
    return this.cluster.until("a pass to end", () => this.cluster.reconcile(FUNCTION, this.key));
  }

  /** Lowest revision first. */
  async sets() {
    const revision = ({ metadata }: Obj) => Number(metadata.annotations?.[REVISION]);
    return (await this.cluster.list(MachineSet, this.#query)).sort((a, b) => revision(a) - revision(b));
  }

  machines() {
    return this.cluster.list(Machine, this.#query);
  }

  async liveNames() {
    return (await this.machines()).filter((each) => !isTerminating(each)).map(({ metadata }) => metadata.name);
  }

  /** The kubelet version of each Machine, sorted. */
  async versions() {
    return (await this.machines()).map(({ spec }) => spec.versions.kubelet).sort();
  }

  /** Waits for these sizes, and for each set to have that many Machines. */
  reaches(sizes: number[]) {
    return this.cluster.until(`${this.at.name} to have the sizes ${sizes}`, async () => {
      const sets = await this.sets();
      const found = [sets.map(({ spec }) => spec.replicas), sets.map(({ status }) => status?.replicas)];
      if (sameJson(found, [sizes, sizes])) return sets;
      throw new Error(`sizes and Machines are ${JSON.stringify(found)}`);
    });
  }

  /** What the watch has seen happen to the pool's objects of one kind. */
  seen(kind: Kind<Obj>, change?: string) {
    return this.invariants
      .history()
      .filter(({ object }) => object.kind === kind.kind && object.metadata.namespace === this.at.namespace)
      .filter((each) => each.object.metadata.labels?.pool === this.at.name && each.change === (change ?? each.change));
  }

  annotate(machine: Obj, annotations: object) {
    return this.cluster.patch(Machine, placeOf(machine), { metadata: { annotations } });
  }

  /** Keeps the present Machines from going, as a slow drain would. Resolves with how to let them. */
  async hold() {
    const machines = await this.machines();
    for (const machine of machines)
      await this.cluster.patch(Machine, placeOf(machine), [{ op: "add", path: "/metadata/finalizers/0", value: HOLD }]);
    return async () => {
      for (const machine of machines)
        await this.cluster.patch(Machine, placeOf(machine), [{ op: "remove", path: "/metadata/finalizers/0" }]);
    };
  }

  terminating(count: number) {
    return this.cluster.until(`${count} Machines of ${this.at.name} to terminate`, async () => {
      const found = (await this.machines()).filter(isTerminating);
      return found.length === count && found;
    });
  }
}
