import type { EventSpec } from "lull";
import type { Obj } from "lull/kinds";

/* One pass serves every tenant, so each namespace has a budget for what it makes the pass read and keep. */

const MIB = 2 ** 20;

/** The limits on one namespace. Sizes are in characters of JSON. */
export const LIMITS = {
  services: { most: 16 * MIB, past: "its labelled Services come to more than 16 MiB" },
  podCount: { most: 20_000, past: "there are more than 20,000 Pods to read" },
  pods: { most: 128 * MIB, past: "the Pods to read come to more than 128 MiB" },
  endpoints: { most: 4 * MIB, past: "its entries come to more than 4 MiB" },
};

/** Ends a list at the object that takes a namespace past its budget. */
export class OverBudget extends Error {
  constructor(
    /** The Service that gets the Warning. */
    readonly service: Obj,
    why: string,
  ) {
    super(`The sites' hosts files keep their last entries for this namespace, since ${why}`);
  }

  get namespace(): string {
    return this.service.metadata.namespace ?? "";
  }

  get warning(): EventSpec {
    return { type: "Warning", reason: "HostsOverBudget", message: this.message, on: this.service };
  }
}

/** Counts what one namespace has cost. */
export class Budget {
  readonly #spent = { services: 0, podCount: 0, pods: 0, endpoints: 0 };
  readonly #service: Obj;

  constructor(service: Obj) {
    this.#service = service;
  }

  /** Throws OverBudget once the limit is passed. */
  spend(limit: keyof typeof LIMITS, amount: number): void {
    this.#spent[limit] += amount;
    if (this.#spent[limit] > LIMITS[limit].most) throw new OverBudget(this.#service, LIMITS[limit].past);
  }
}

export function sizeOf(value: object): number {
  return JSON.stringify(value).length;
}

/** A handler for `catch` that gives an OverBudget as a value. */
export function asOverBudget(error: unknown): OverBudget {
  if (error instanceof OverBudget) return error;
  throw error;
}
