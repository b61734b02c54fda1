import { util } from "lull";
import { formatQuantity, isPaused, isTerminating, type Quantity, subtractQuantities } from "lull/kinds";
import { type Environment, specOf } from "../environment/api.ts";
import { isQuotaKey } from "../quota-keys.ts";
import {
  amount,
  exceeds,
  forKeys,
  keysAbove,
  leftOf,
  type Resources,
  raisedTo,
  resourcesOf,
  sum,
} from "../resources.ts";
import { hardOf, type TenantResourceQuota } from "./api.ts";
import { validateBudget } from "./validate.ts";

function enforceable(resources: Resources): Resources {
  return new Map([...resources].filter(([key]) => isQuotaKey(key)));
}

/** Gives all that an Environment asks for, including the keys that the budget does not count. */
export function requestOf(environment: Environment): Resources {
  return enforceable(resourcesOf(specOf(environment).resourceQuota));
}

/** Gives a budget's limit for each key that it counts. */
export function limitsOf(budget: TenantResourceQuota): Resources {
  return enforceable(resourcesOf(hardOf(budget)));
}

interface OverQuota {
  environment: string;
  used: Resources;
}

/**
 * Tracks how much of a budget each Environment takes: its grant, or its use where that is more. It starts from the stored
 * grants, and changes only in memory.
 */
export class Ledger {
  /** Holds the budget of each counted key. */
  readonly hard: Resources;
  /** Says why no grant may rise at present, or is undefined if one may. */
  readonly whyClosed: string | undefined;
  readonly #holdings = new Map<string | undefined, Resources>();
  readonly #generations = new Map<string | undefined, number>();
  readonly #overQuota = new Map<string | undefined, OverQuota>();
  #total: Resources = new Map();

  constructor(budget: TenantResourceQuota) {
    this.hard = limitsOf(budget);
    this.whyClosed = whyClosed(budget);
    for (const { environment, uid, generation, resources, overQuota } of budget.status?.grants ?? []) {
      this.#holdings.set(uid, resourcesOf(resources));
      this.#generations.set(uid, generation);
      if (overQuota) this.#overQuota.set(uid, { environment, used: resourcesOf(overQuota) });
    }
    this.#recount();
  }

  /** Gives what the Environments take of the budget. */
  get total(): Resources {
    return this.counted(this.#total);
  }

  /** Gives the sum of the grants alone. */
  get granted(): Resources {
    return this.counted(sum(this.#holdings.values()));
  }

  /** Keeps exactly the counted keys. A missing one becomes 0. */
  counted(resources: Resources): Resources {
    return forKeys(this.hard, (key) => amount(resources, key));
  }

  has({ metadata }: Environment): boolean {
    return this.#holdings.has(metadata.uid);
  }

  /** Says whether the stored grant was written for the Environment's present generation. */
  isCurrent({ metadata }: Environment): boolean {
    return this.#generations.get(metadata.uid) === metadata.generation;
  }

  /** Gives an Environment's grant. A counted key that has no grant yet takes its value from `enforced`. */
  heldBy({ metadata }: Environment, enforced: Resources = new Map()): Resources {
    const granted = this.#holdings.get(metadata.uid);
    return forKeys(this.hard, (key) => granted?.get(key) ?? amount(enforced, key));
  }

  hold(environment: Environment, resources: Resources): void {
    this.holdFor(environment.metadata.uid, resources);
  }

  holdFor(uid: string | undefined, resources: Resources): void {
    const others = this.#withoutHolder(uid);
    this.#holdings.set(uid, resources);
    this.#total = sum([others, this.#takenBy(uid)]);
  }

  /** Gives an Environment's use of the keys in which it is over its quota. */
  overQuotaOf({ metadata }: Environment): Resources {
    return this.#overQuota.get(metadata.uid)?.used ?? new Map();
  }

  /** Records use that no other Environment may be granted. It allows this one nothing. */
  setOverQuota({ metadata: { name, uid } }: Environment, used: Resources): void {
    const others = this.#withoutHolder(uid);
    if (used.size > 0) this.#overQuota.set(uid, { environment: name, used });
    else this.#overQuota.delete(uid);
    this.#total = sum([others, this.#takenBy(uid)]);
  }

  /** Frees what any other Environment holds. */
  keepOnly(environments: Environment[]): void {
    const living = new Set(environments.map(({ metadata }) => metadata.uid));
    for (const records of [this.#holdings, this.#overQuota])
      for (const uid of records.keys()) if (!living.has(uid)) records.delete(uid);
    this.#recount();
  }

  /** Gives a message for each key in which the request rises above `held` and does not fit. */
  shortfalls(environment: Environment, held: Resources): string[] {
    const request = this.counted(requestOf(environment));
    const others = this.#withoutHolder(environment.metadata.uid);
    return keysAbove(request, held).flatMap((key) => {
      const need = `${key}: need ${formatQuantity(amount(request, key))}`;
      if (this.whyClosed) return [`${need}, but ${this.whyClosed}`];
      const left = leftOf(amount(this.hard, key), amount(others, key));
      return exceeds(amount(request, key), left) ? [`${need}, ${this.#explain(left, key, environment)}`] : [];
    });
  }

  #explain(left: Quantity, key: string, environment: Environment): string {
    const own = amount(this.heldBy(environment), key);
    const users = [...this.#overQuota].flatMap(([uid, over]) =>
      uid !== environment.metadata.uid && over.used.has(key) ? over.environment : [],
    );
    return [
      `tenant has ${formatQuantity(left)} left`,
      own.nanos > 0n && !exceeds(own, left) ? `, including the ${formatQuantity(own)} that this Environment holds` : "",
      users.length > 0 ? ` (use is still above the quota in Environment ${util.summarize(users.sort(), ", ")})` : "",
    ].join("");
  }

  #takenBy(uid: string | undefined): Resources {
    return raisedTo(this.counted(this.#holdings.get(uid) ?? new Map()), this.#overQuota.get(uid)?.used ?? new Map());
  }

  #recount(): void {
    this.#total = sum([...this.#holdings.keys()].map((uid) => this.#takenBy(uid)));
  }

  #withoutHolder(uid: string | undefined): Resources {
    const taken = this.#takenBy(uid);
    return forKeys(this.hard, (key) => subtractQuantities(amount(this.#total, key), amount(taken, key)));
  }
}

function whyClosed(budget: TenantResourceQuota): string | undefined {
  const name = `${budget.kind} ${budget.metadata.name}`;
  if (isTerminating(budget)) return `${name} is being deleted`;
  if (isPaused(budget)) return `${name} is paused`;
  return validateBudget(budget).length > 0 ? `${name} is invalid` : undefined;
}
