import { byAge, controllerOf, isOwnedBy, isTerminating, matches, sumOf } from "../../../shared/index.ts";
import { type Machine, type MachineDeployment, MachineSet } from "../api.ts";
import { countOf, type Pool, poolOf } from "../machines/pool.ts";
import type { ObservedDeployment } from "../observe.ts";
import { setFaults } from "../validate.ts";
import { normalForm } from "./template.ts";

/** All that a MachineDeployment has. */
export interface Fleet {
  /** Its live and valid sets, oldest first. */
  pools: Pool[];
  /** The one of them that has its template. */
  current?: Pool;
  invalid: { set: MachineSet; faults: string[] }[];
  /** The Machines of its sets that are terminating, gone or invalid. They get no write, but still take up room. */
  strays: Machine[];
}

export function fleetOf(observed: ObservedDeployment, now: Date): Fleet {
  const { root, sets, malformed } = observed;
  const judged = sets
    .filter((set) => isOwnedBy(set, root) && !isTerminating(set))
    .sort(byAge)
    .map((set) => ({ set, faults: malformed.get(set.metadata.name) ?? setFaults(set) }));
  const pools = judged.filter(({ faults }) => faults.length === 0).map(({ set }) => poolOf(set, observed, now));
  const wanted = normalForm(root.spec.template);
  const [current] = pools.filter(({ set }) => normalForm(set.spec.template) === wanted).sort((a, b) => b.size - a.size);
  return {
    pools,
    current,
    invalid: judged.filter(({ faults }) => faults.length > 0),
    strays: straysOf(observed, pools),
  };
}

/** How the names of a MachineDeployment's sets start. */
export function setPrefixOf({ metadata }: MachineDeployment): string {
  return `${metadata.name.slice(0, 242).replace(/\.$/, "")}-`;
}

/** The Machines outside the current set, terminating ones included. */
export function oldCountOf({ pools, current, strays }: Fleet): number {
  return strays.length + sumOf(pools, (pool) => (pool === current ? 0 : countOf(pool)));
}

function straysOf({ root, sets, machines }: ObservedDeployment, pools: Pool[]): Machine[] {
  const setsByUid = new Map(sets.map((set) => [set.metadata.uid, set]));
  return machines.filter((machine) => {
    const owner = controllerOf(machine);
    if (owner?.kind !== MachineSet.kind) return false;
    const set = setsByUid.get(owner.uid);
    if (set) return isOwnedBy(set, root) && !pools.some((pool) => pool.set === set);
    // A set has no finalizer, so it can be gone long before its Machines are drained.
    return owner.name.startsWith(setPrefixOf(root)) && matches(root.spec.selector, machine.metadata.labels);
  });
}
