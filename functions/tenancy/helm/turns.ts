import { type Deadline, util } from "lull";
import { NeedsRoom, OutOfTime, OverLimit } from "./run.ts";

const TURN_MS = 15_000;

/** One namespace's Controllers leave a slot for the others. */
const slots = new util.Slots(4, 3);
/** A render that proves large while this is taken waits for it, and starts again. */
const largeSlot = new util.Slots(1);
/** The turns that do not have that slot, each with the promise of its end. */
const smallTurns = new WeakMap<AbortSignal, Promise<unknown>>();

/** Says whether a pass may still start helm. */
export function hasTime({ startBy }: Deadline): boolean {
  return Date.now() < startBy;
}

/** Takes the slot for large renders until this turn ends. It gives false if another turn has it. */
export function takeRoom(turn: AbortSignal): boolean {
  const ended = smallTurns.get(turn);
  if (!ended) return true;
  if (!largeSlot.hasFree) return false;
  smallTurns.delete(turn);
  void largeSlot.hold(() => ended);
  return true;
}

/**
 * Does all of one release's slow work in one of a few slots: the download, and each run of helm. `share` is the
 * Controller's namespace. The signal aborts when time is up, with OverLimit if the work had its whole turn, and with
 * OutOfTime otherwise.
 */
export async function inTurn<R>(
  share: string | undefined,
  deadline: Deadline,
  work: (signal: AbortSignal) => Promise<R>,
): Promise<R> {
  try {
    return await inSlot(slots, share, deadline, (signal) => {
      const result = work(signal);
      smallTurns.set(signal, Promise.allSettled([result]));
      return result;
    });
  } catch (error) {
    if (!(error instanceof NeedsRoom)) throw error;
    return inSlot(largeSlot, share, deadline, work);
  }
}

function inSlot<R>(
  pool: util.Slots,
  share: string | undefined,
  { startBy, endBy }: Deadline,
  work: (signal: AbortSignal) => Promise<R>,
): Promise<R> {
  return new Promise((resolve, reject) => {
    const giveUp = setTimeout(() => reject(new OutOfTime()), startBy - Date.now());
    const run = async (): Promise<R> => {
      clearTimeout(giveUp);
      if (Date.now() >= startBy - 1) throw new OutOfTime();
      const left = endBy - Date.now();
      const tooSlow = left < TURN_MS ? new OutOfTime() : new OverLimit(`did not finish in ${TURN_MS / 1000} s`);
      const turn = new AbortController();
      const timer = setTimeout(() => turn.abort(tooSlow), Math.min(left, TURN_MS));
      try {
        return await work(turn.signal);
      } finally {
        clearTimeout(timer);
      }
    };
    pool.hold(run, share).then(resolve, reject);
  });
}
