import { create, patch, refusalsIn, removeUnchanged, timestamp, type Write } from "../../../shared/index.ts";
import { type Claim, Machine, type Owner, SPARED } from "../api.ts";
import type { Observed } from "../observe.ts";
import { machineFor, machinePrefixOf, takeName } from "./build.ts";
import type { Moves } from "./moves.ts";
import type { Pool } from "./pool.ts";

/*
 * Any number of passes may run at once, and any may stall or die. So no Machine is created or deleted unless the
 * root's status claims it by name, and a claim is written under the root's resourceVersion.
 *
 * A claim permits writes; it does not require them. A pass carries out only those entries that its own observation calls for.
 * An entry that another pass may have in flight stays in the claim until it can no longer land:
 * - A create cannot be fenced. It stays until the name exists or the claim runs out, and no other is added meanwhile.
 * - A delete carries the Machine's resourceVersion. It stays until the Machine is going, or is annotated as spared.
 */

const MAX_ENTRIES = 50;
/** No write starts on a decision that is older than this. */
const WORKING_MS = 30_000;
/** By then a create that started in time has landed or timed out. */
const OPEN_MS = 60_000;

export interface Claiming {
  /** For the status. */
  claim?: Claim;
  /** The claim must be stored before the writes are sent. */
  isNew?: boolean;
  writes: Write[];
  wakeAt?: Date;
}

/** When a claim runs out, if that is still ahead. One that is dated too far ahead is void. */
export function openUntil(claim: Claim | undefined, now: Date): Date | undefined {
  const at = Date.parse(claim?.at ?? "");
  const age = now.getTime() - at;
  return age >= -OPEN_MS && age < OPEN_MS ? new Date(at + OPEN_MS) : undefined;
}

export function claimFor(moves: Moves, pools: Pool[], observed: Observed<Owner>, now: Date): Claiming {
  const { root, machines, results } = observed;
  const stored = root.status?.claim;
  const names = new Set(machines.map(({ metadata }) => metadata.name));
  const pendingCreates = stored && openUntil(stored, now) ? pendingCreatesOf(stored, pools, names) : [];
  const pendingDeletes = stored ? pendingDeletesOf(stored, pools) : [];
  const removals = moves.remove.slice(0, MAX_ENTRIES);
  const remove = removals.map(({ machine }) => machine);
  const refused = refusalsIn(results).flatMap(({ write }) => (write.kind === Machine ? [write] : []));
  const wasRefused = ({ metadata }: Machine): boolean => refused.some(({ at }) => at.name === metadata.name);

  // A Machine that cannot be annotated holds things up only until the claim runs out.
  const cancelledDeletes = pendingDeletes.filter(
    (each) => !remove.includes(each) && (openUntil(stored, now) || !wasRefused(each)),
  );
  if (stored && cancelledDeletes.length > 0) {
    const spare = { metadata: { annotations: { [SPARED]: stored.id } } };
    return { claim: stored, writes: cancelledDeletes.map((machine) => patch(Machine, machine, spare)) };
  }

  const id = root.metadata.resourceVersion ?? "";
  const fresh = pendingCreates.length > 0 ? [] : newEntries(moves, MAX_ENTRIES - remove.length, id, names);
  const isNew = fresh.length > 0 || remove.some((machine) => !pendingDeletes.includes(machine));
  const claim: Claim | undefined = isNew
    ? {
        id,
        at: stored && pendingCreates.length > 0 ? stored.at : timestamp(now),
        create: [...pendingCreates, ...fresh],
        delete: remove.map(({ metadata: { name, uid = "" } }) => ({ name, uid })),
      }
    : stored;
  if (!claim || pendingCreates.length + fresh.length + remove.length === 0) return { writes: [] };

  const guarded = (writes: Write[], since: Date): Write[] => {
    const guard = { path: "/status/claim/id", equals: claim.id, until: new Date(since.getTime() + WORKING_MS) };
    return now < guard.until ? writes.map((write) => ({ ...write, guard })) : [];
  };
  const deletes = removals
    .filter(({ machine }) => !wasRefused(machine))
    .map(({ machine, reason }) => removeUnchanged(Machine, machine, reason));
  const creates = refused.some(({ op }) => op === "create") ? [] : createsOf([...pendingCreates, ...fresh], moves);
  return {
    claim,
    isNew,
    writes: [...guarded(deletes, now), ...guarded(creates, new Date(claim.at))],
    wakeAt: openUntil(claim, now),
  };
}

/** The creates that are not done. Entries outside the root's own sets can only be forged, and are skipped. */
function pendingCreatesOf(claim: Claim, pools: Pool[], names: Set<string>): Claim["create"] {
  return claim.create.filter(
    ({ name, setUid }) =>
      !names.has(name) && pools.some(({ set }) => set.metadata.uid === setUid && name.startsWith(machinePrefixOf(set))),
  );
}

/** The root's own Machines that the claim may still delete. */
function pendingDeletesOf(claim: Claim, pools: Pool[]): Machine[] {
  const uids = new Set(claim.delete.map(({ uid }) => uid));
  return pools
    .flatMap(({ live }) => live.map(({ machine }) => machine))
    .filter(({ metadata }) => uids.has(metadata.uid ?? "") && metadata.annotations?.[SPARED] !== claim.id);
}

function newEntries(moves: Moves, limit: number, id: string, taken: Set<string>): Claim["create"] {
  return moves.create
    .flatMap(({ set, count }) => Array.from({ length: Math.min(count, limit) }, () => set))
    .slice(0, limit)
    .map((set) => ({ name: takeName(set, id, taken), setUid: set.metadata.uid ?? "" }));
}

function createsOf(entries: Claim["create"], moves: Moves): Write[] {
  return moves.create.flatMap(({ set, count }) =>
    entries
      .filter(({ setUid }) => setUid === set.metadata.uid)
      .slice(0, count)
      .map(({ name }) => create(Machine, machineFor(set, name))),
  );
}
