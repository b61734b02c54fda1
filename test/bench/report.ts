export interface Limit {
  atMost?: number;
  atLeast?: number;
}

/** Prints figures as they come. A missed limit is shown and counted, and fails nothing. */
export class Report {
  misses = 0;

  figure(what: string, value: number, unit: string, { atMost, atLeast }: Limit = {}) {
    const met = value <= (atMost ?? Number.POSITIVE_INFINITY) && value >= (atLeast ?? Number.NEGATIVE_INFINITY);
    const limit = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined ? `at least ${atLeast}` : "";
    if (!met) this.misses++;
    const shown = value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
    console.log(
      `  ${what.padEnd(78)} ${String(shown).padStart(7)} ${unit.padEnd(7)}${limit && `${limit}: ${met ? "met" : "MISSED"}`}`.trimEnd(),
    );
  }
}
