import { Forbidden, type Refusal, type Write } from "lull";
import { FAILURES, type FailureState, type ReportedState } from "./api.ts";

/** What went wrong with one release. It goes to the status, and fails no pass. */
export interface Failure {
  /** The runtime reports a fight, so `Contested` gives no Event and no reason here. */
  state: FailureState | "Contested";
  message: string;
  chartMissing?: boolean;
}

export class ReleaseError extends Error {
  constructor(
    readonly state: FailureState,
    message: string,
  ) {
    super(message);
  }
}

export class ChartMissing extends ReleaseError {
  constructor(message: string) {
    super("SourceError", message);
  }
}

export function isFailure(state: ReportedState | undefined): state is FailureState {
  return FAILURES.some((each) => each === state);
}

/** Turns an error into a release's failure. It rethrows any error that a retry of the pass could mend. */
export function asFailure(error: unknown): Failure {
  if (error instanceof ChartMissing) return { state: error.state, message: error.message, chartMissing: true };
  if (error instanceof ReleaseError) return { state: error.state, message: error.message };
  if (error instanceof Forbidden) return { state: "Forbidden", message: error.message };
  throw error;
}

export function refused({ write, code, message, fight }: Refusal, otherwise: FailureState = "ApplyFailed"): Failure {
  if (fight) return contested(write);
  return { state: code === 403 ? "Forbidden" : otherwise, message: `${write.kind.kind} ${write.at.name}: ${message}` };
}

export function contested({ kind, at }: Write): Failure {
  return { state: "Contested", message: `${kind.kind} ${at.name} does not stay as lull writes it` };
}
