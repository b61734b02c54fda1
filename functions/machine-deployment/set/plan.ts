import { earliest, finishStatus, type Plan, patch, setStatus } from "../../../shared/index.ts";
import { MachineSet } from "../api.ts";
import { type Claiming, claimFor } from "../machines/claim.ts";
import { movesFor, NO_LIMITS } from "../machines/moves.ts";
import { finalizersWithoutUpstream, machineOwnershipWrites } from "../machines/ownership.ts";
import { poolOf } from "../machines/pool.ts";
import { failureOf, invalidSetStatus, nextLook, REPLICA_FAILURE, statusOfSet } from "../machines/status.ts";
import type { Observed } from "../observe.ts";
import { setFaults } from "../validate.ts";

/** A set that no MachineDeployment controls. */
export function planSet(observed: Observed<MachineSet>, now: Date): Plan<MachineSet> {
  const { root, machines } = observed;
  const faults = setFaults(root);
  if (faults.length > 0) return { writes: [], status: invalidSetStatus(root, faults) };

  const pool = poolOf(root, observed, now);
  const finalizers = finalizersWithoutUpstream(root);
  const first = finalizers
    ? [patch(MachineSet, root, { metadata: { finalizers } })]
    : machineOwnershipWrites(root, [root], machines);
  const { claim, isNew, writes, wakeAt }: Claiming =
    first.length > 0
      ? { claim: root.status?.claim, writes: first }
      : claimFor(movesFor([pool], NO_LIMITS), [pool], observed, now);

  const counted = statusOfSet(pool, now);
  const status = { ...counted, claim, conditions: [...counted.conditions, ...failureOf(observed, [pool])] };
  const claiming = isNew ? [setStatus(MachineSet, root, finishStatus(root, status, now, [REPLICA_FAILURE]))] : [];
  return { writes: [...claiming, ...writes], status, wakeAt: earliest([wakeAt, nextLook(observed, [pool], now)]) };
}
