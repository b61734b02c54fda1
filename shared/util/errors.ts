/** A mistake in a request. The answer has this status code. */
export class BadRequest extends Error {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

/** Other writers kept winning a race. The answer is 409, and the broker retries. */
export class Conflict extends Error {}

/** The broker did not answer, or time ran out. The answer is 503, and the broker retries. */
export class Unavailable extends Error {}

/** Gives the message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
