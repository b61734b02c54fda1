import { earliest, finishStatus, type Plan, patch, setStatus } from "../../../shared/index.ts";
import { MachineSet } from "../api.ts";
import { type Claiming, claimFor } from "../machines/claim.ts";
import { mismatchStatusOf, mustRecordRelease } from "../machines/mismatches.ts";
import { movesFor, NO_LIMITS } from "../machines/moves.ts";
import { finalizersWithoutUpstream, machineOwnershipWrites } from "../machines/ownership.ts";
import { type Pool, poolOf } from "../machines/pool.ts";
import { disownReplicas, fillReplicas } from "../machines/replicas.ts";
import { failureOf, invalidSetStatus, nextLook, REPLICA_FAILURE, statusOfSet } from "../machines/status.ts";
import type { Observed } from "../observe.ts";
import { setFaults } from "../validate.ts";

/** A set that no MachineDeployment controls. */
export function planSet(observed: Observed<MachineSet>, now: Date): Plan<MachineSet> {
  const { root } = observed;
  const faults = setFaults(root);
  if (faults.length > 0) return { writes: [], status: invalidSetStatus(root, faults) };

  const pool = poolOf(root, observed, now);
  const { claim, isNew, writes, wakeAt } =
    prepare(observed, pool, now) ?? claimFor(movesFor([pool], NO_LIMITS, causeOf), [pool], observed, now);

  const counted = { ...statusOfSet(pool, now), ...mismatchStatusOf(root, [pool], now) };
  const status = { ...counted, claim, conditions: [...counted.conditions, ...failureOf(observed, [pool])] };
  const claiming = isNew ? [setStatus(MachineSet, root, finishStatus(root, status, now, [REPLICA_FAILURE]))] : [];
  const work = [...claiming, ...writes];
  return {
    writes: work.length > 0 ? work : disownReplicas(root),
    status,
    wakeAt: earliest([wakeAt, nextLook(observed, [pool], now)]),
  };
}

/** What must be done and observed before anything is counted. */
function prepare({ root, machines }: Observed<MachineSet>, pool: Pool, now: Date): Claiming | undefined {
  const claim = root.status?.claim;
  if (mustRecordRelease(root, [pool], now)) return { claim, isNew: true, writes: [] };
  const finalizers = finalizersWithoutUpstream(root);
  const writes = [
    finalizers ? [patch(MachineSet, root, { metadata: { finalizers } })] : [],
    machineOwnershipWrites(root, [pool], machines),
    root.spec.replicas === undefined ? [fillReplicas(root, pool.live.length || undefined)] : [],
  ].find((each) => each.length > 0);
  return writes && { claim, writes };
}

function causeOf({ size }: Pool): string {
  return `the MachineSet has more Machines than its spec.replicas of ${size}`;
}
