import type { Round } from "./round.ts";

/** How a round's writes ended. */
export interface WriteReport {
  /** The writes that changed something. */
  changed: number;
  /** The writes whose precondition failed. */
  stale: number;
  /** The writes that were refused for the first time in this pass. */
  refused: number;
  /** Whether every write is done. */
  complete: boolean;
  /** Whether some write was not sent, since time ran out or other sequences were waiting. */
  cut: boolean;
}

/** What follows a round. */
export type NextStep =
  /** Run another round, since this one made progress or asked for one. */
  | "again"
  /** Run another round, since this one only lost a race. Too many of these in a row fail the pass. */
  | "retry"
  /** Store the status and end the pass. */
  | "finish"
  /** Store the status, and leave the rest of the work to a pass that the broker starts. */
  | "handOff"
  /** Remove the root's finalizers and end the pass. */
  | "release";

export function nextStep(round: Round, report: WriteReport, { isLate }: { isLate: boolean }): NextStep {
  const { changed, stale, refused, complete, cut } = report;
  if (round.removeFinalizer && complete) return "release";
  const unfinished = changed + stale + refused > 0 || cut || round.more;
  if (unfinished && !round.resume && !isLate) return stale > 0 && changed === 0 ? "retry" : "again";
  return unfinished || round.resume ? "handOff" : "finish";
}
