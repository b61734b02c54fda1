import { formatQuantity, isPaused, isTerminating, subtractQuantities } from "../../../shared/index.ts";
import { type Environment, specOf } from "../environment/api.ts";
import { isQuotaKey } from "../quota-keys.ts";
import { amount, exceeds, forKeys, keysAbove, leftOf, type Resources, resourcesOf, sum } from "../resources.ts";
import { hardOf, type TenantResourceQuota } from "./api.ts";
import { validateBudget } from "./validate.ts";

function enforceable(resources: Resources): Resources {
  return new Map([...resources].filter(([key]) => isQuotaKey(key)));
}

/** Gives all that an Environment asks for, including the keys that the budget does not count. */
export function requestOf(environment: Environment): Resources {
  return enforceable(resourcesOf(specOf(environment).resourceQuota));
}

/** Tracks how much of a budget each Environment holds. It starts from the stored grants, and changes only in memory. */
export class Ledger {
  /** Holds the budget of each counted key. */
  readonly hard: Resources;
  /** Says why no grant may rise at present, or is undefined if one may. */
  readonly whyClosed: string | undefined;
  readonly #holdings = new Map<string | undefined, Resources>();
  readonly #generations = new Map<string | undefined, number>();
  #total: Resources = new Map();

  constructor(budget: TenantResourceQuota) {
    this.hard = enforceable(resourcesOf(hardOf(budget)));
    this.whyClosed = whyClosed(budget);
    for (const { uid, generation, resources } of budget.status?.grants ?? []) {
      this.#holdings.set(uid, resourcesOf(resources));
      this.#generations.set(uid, generation);
    }
    this.#total = sum(this.#holdings.values());
  }

  get total(): Resources {
    return this.counted(this.#total);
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
    this.#total = sum([this.#withoutHolder(uid), resources]);
    this.#holdings.set(uid, resources);
  }

  /** Frees what any other Environment holds. */
  keepOnly(environments: Environment[]): void {
    const living = new Set(environments.map(({ metadata }) => metadata.uid));
    for (const uid of this.#holdings.keys()) if (!living.has(uid)) this.#holdings.delete(uid);
    this.#total = sum(this.#holdings.values());
  }

  /** Gives a message for each key in which the request rises above `held` and does not fit. */
  shortfalls(environment: Environment, held: Resources): string[] {
    const request = this.counted(requestOf(environment));
    const others = this.#withoutHolder(environment.metadata.uid);
    return keysAbove(request, held).flatMap((key) => {
      const need = `${key}: need ${formatQuantity(amount(request, key))}`;
      if (this.whyClosed) return [`${need}, but ${this.whyClosed}`];
      const left = leftOf(amount(this.hard, key), amount(others, key));
      return exceeds(amount(request, key), left) ? [`${need}, tenant has ${formatQuantity(left)} left`] : [];
    });
  }

  #withoutHolder(uid: string | undefined): Resources {
    const held = this.#holdings.get(uid) ?? new Map();
    return forKeys(this.hard, (key) => subtractQuantities(amount(this.#total, key), amount(held, key)));
  }
}

function whyClosed(budget: TenantResourceQuota): string | undefined {
  const name = `${budget.kind} ${budget.metadata.name}`;
  if (isTerminating(budget)) return `${name} is being deleted`;
  if (isPaused(budget)) return `${name} is paused`;
  return validateBudget(budget).length > 0 ? `${name} is invalid` : undefined;
}
