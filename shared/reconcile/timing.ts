/*
 * The deadlines that depend on each other, in milliseconds. A request may wait for a running pass and then run its own,
 * and both must end before the broker gives up.
 */

/** If a write to the root is answered within this time, its answer serves as the read that the next guard needs. */
export const FRESH_ANSWER_MS = 50;

/** A long sequence of writes stops after this, if others wait for the next round. */
export const TURN_MS = 2000;

/** A request that has many roots starts none after this, and hands the rest back to the broker. */
export const START_ROOTS_MS = 8000;

/** A pass starts no slow work, such as a program, after this. */
export const START_SLOW_WORK_MS = 10_000;

/** Slow work is stopped at this time, so that its round can still write. */
export const END_SLOW_WORK_MS = 18_000;

/** A pass starts no round and no write after this, which leaves time to store the status. */
export const START_WRITES_MS = 20_000;

/** A pass is aborted at this time. */
export const PASS_MS = 25_000;

/** The greatest age of a decision on which a guarded write may still start. */
export const DECISION_MS = 30_000;

/** The time after a decision by which every write that it allowed has landed or timed out. */
export const IN_FLIGHT_MS = 60_000;

/** The broker, and Knative Serving, wait this long for an answer. */
export const DELIVERY_MS = 60_000;

/** A refused write is retried after as long as it has been failing, within these bounds. */
export const RETRY_MS = { least: 15_000, most: 300_000 };
