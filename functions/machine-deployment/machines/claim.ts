import {
  ensure,
  type Plan,
  type PlanContext,
  type PlannedCondition,
  patch,
  refusalsIn,
  removeUnchanged,
  runtime,
  util,
  type Write,
} from "lull";
import { sameKind, uidOf } from "lull/kinds";
import { CHILD_NAME, type Claim, labelsOf, Machine, type MachineSet, machinePrefixOf, SPARED } from "../api.ts";
import type { Moves } from "./moves.ts";
import type { OwnerState, SetState } from "./state.ts";

/*
 * Any number of passes may run at once, and any may stall or die. So no Machine is created or deleted unless the
 * root's status claims it by name, and a claim is written under the root's resourceVersion.
 *
 * A claim permits writes; it does not require them. A pass sends only those that its own observation calls for.
 * An entry that another pass may have in flight stays in the claim until its write can no longer land:
 * - A create has no precondition. It stays until the name exists or the claim expires, and no other is added meanwhile.
 * - A delete carries the Machine's resourceVersion. It stays until the Machine terminates, or is annotated as spared.
 *
 * After a create that came back changed, the runtime lets one through in each interval. Only that one is claimed, and
 * only when it is due.
 */

const MAX_ENTRIES = 50;

/** The writes of one round, with the claim that the status must then hold. */
export interface Work extends Pick<Plan, "writes" | "statusFirst" | "wakeAt"> {
  claim?: Claim;
  /** Says why the root cannot go on, where no refused write shows it. */
  failure?: PlannedCondition;
}

/** Gives the time at which a claim expires, unless it already has. A claim that is dated too far ahead is void. */
export function openUntil(claim: Claim | undefined, now: Date): Date | undefined {
  const at = Date.parse(claim?.at ?? "");
  const age = now.getTime() - at;
  return age >= -runtime.IN_FLIGHT_MS && age < runtime.IN_FLIGHT_MS ? new Date(at + runtime.IN_FLIGHT_MS) : undefined;
}

/** Claims as many of the moves as it may, and gives their writes. A new claim is stored before any of them is sent. */
export function claimFor({ root, machines, states }: OwnerState, moves: Moves, { now, results }: PlanContext): Work {
  const stored = root.status?.claim;
  const names = new Set(machines.map(({ metadata }) => metadata.name));
  const pendingCreates = stored && openUntil(stored, now) ? pendingCreatesOf(stored, states, names) : [];
  const pendingDeletes = stored ? pendingDeletesOf(stored, states) : [];
  const removals = moves.remove.slice(0, MAX_ENTRIES);
  const remove = removals.map(({ machine }) => machine);
  const refused = refusalsIn(results).flatMap(({ write }) => (sameKind(write.kind, Machine) ? [write] : []));
  const wasRefused = ({ metadata }: Machine): boolean => refused.some(({ at }) => at.name === metadata.name);

  // A Machine that cannot be annotated blocks other work only until the claim expires.
  const cancelledDeletes = pendingDeletes.filter(
    (each) => !remove.includes(each) && (openUntil(stored, now) || !wasRefused(each)),
  );
  if (stored && cancelledDeletes.length > 0) {
    const spare = { metadata: { annotations: { [SPARED]: stored.id } } };
    return { claim: stored, writes: cancelledDeletes.map((machine) => patch(Machine, machine, spare)) };
  }

  const id = root.metadata.resourceVersion ?? "";
  const nextTry = runtime.nextCreateAt(root, Machine, results);
  const most = Math.min(MAX_ENTRIES - remove.length, nextTry ? Number(nextTry <= now) : MAX_ENTRIES);
  const fresh = pendingCreates.length > 0 ? [] : newEntries(moves, most, id, names);
  // A try that falls due late in a claim's life needs a new date. The names stay, so no Machine can be made twice.
  const isSpent = Date.parse(stored?.at ?? "") + runtime.DECISION_MS <= now.getTime();
  const renews = nextTry !== undefined && nextTry <= now && isSpent && createsOf(pendingCreates, moves).length > 0;
  const isNew = renews || fresh.length > 0 || remove.some((machine) => !pendingDeletes.includes(machine));
  const claim: Claim | undefined = isNew
    ? {
        id,
        at: stored && pendingCreates.length > 0 && !renews ? stored.at : util.timestamp(now),
        create: [...pendingCreates, ...fresh],
        delete: remove.map((machine) => ({ name: machine.metadata.name, uid: uidOf(machine) })),
      }
    : stored;
  if (!claim || pendingCreates.length + fresh.length + remove.length === 0) return { writes: [] };

  const guarded = (writes: Write[], since: Date): Write[] => {
    const guard = {
      path: "/status/claim/id",
      equals: claim.id,
      until: new Date(since.getTime() + runtime.DECISION_MS),
    };
    return now < guard.until ? writes.map((write) => ({ ...write, guard })) : [];
  };
  const deletes = removals
    .filter(({ machine }) => !wasRefused(machine))
    .map(({ machine, reason }) => removeUnchanged(Machine, machine, reason));
  const creates = refused.some(({ op }) => op === "create") ? [] : createsOf([...pendingCreates, ...fresh], moves);
  return {
    claim,
    statusFirst: isNew,
    writes: [...guarded(deletes, now), ...guarded(creates, new Date(claim.at))],
    wakeAt: openUntil(claim, now),
  };
}

/** Lists the claimed creates that are not done. It skips entries outside the root's sets, which can only be forged. */
function pendingCreatesOf(claim: Claim, states: SetState[], names: Set<string>): Claim["create"] {
  return claim.create.filter(
    ({ name, setUid }) =>
      !names.has(name) &&
      states.some(({ set }) => set.metadata.uid === setUid && name.startsWith(machinePrefixOf(set))),
  );
}

/** Lists the root's own Machines that the claim may still delete. */
function pendingDeletesOf(claim: Claim, states: SetState[]): Machine[] {
  const uids = new Set(claim.delete.map(({ uid }) => uid));
  return states
    .flatMap(({ live }) => live.map(({ machine }) => machine))
    .filter((machine) => uids.has(uidOf(machine)) && machine.metadata.annotations?.[SPARED] !== claim.id);
}

function newEntries(moves: Moves, limit: number, id: string, taken: Set<string>): Claim["create"] {
  return moves.create
    .flatMap(({ set, count }) => Array.from({ length: Math.min(count, limit) }, () => set))
    .slice(0, limit)
    .map((set) => ({ name: takeName(set, id, taken), setUid: uidOf(set) }));
}

/** Chooses a free name for a new Machine, and adds it to `taken`. */
function takeName(set: MachineSet, claimId: string, taken: Set<string>): string {
  for (let n = 0; ; n++) {
    const name = machinePrefixOf(set) + util.sha256(`${set.metadata.uid}/${claimId}/${n}`).slice(0, 5);
    if (taken.has(name)) continue;
    taken.add(name);
    return name;
  }
}

/** Creates the claimed Machines that are still needed. Of a template's metadata, each gets the labels and annotations. */
function createsOf(entries: Claim["create"], moves: Moves): Write[] {
  return moves.create.flatMap(({ set, count }) => {
    const { template } = set.spec;
    const claimed = entries.filter(({ setUid }) => setUid === set.metadata.uid);
    return claimed.slice(0, count).flatMap(({ name }) => {
      const annotations = { ...template.metadata?.annotations, [CHILD_NAME]: name };
      const metadata = { name, labels: labelsOf(template), annotations };
      // Kubermatic's webhook patches fields into `spec.metadata`, and fails if that is absent.
      const spec = { ...template.spec, metadata: template.spec?.metadata ?? {} };
      return ensure(set, Machine, { metadata, spec }, undefined).writes;
    });
  });
}
