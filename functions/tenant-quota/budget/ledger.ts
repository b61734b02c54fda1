import { formatQuantity, isPaused, isTerminating, subtractQuantities, ZERO } from "../../../shared/index.ts";
import { type Environment, specOf } from "../environment/api.ts";
import { amount, exceeds, forKeys, greatest, keysAbove, type Resources, resourcesOf, sum } from "../resources.ts";
import { budgetFaults, hardOf, type TenantResourceQuota } from "./api.ts";

/** KubeGems shows this key, but a ResourceQuota cannot have it. */
export const LIMITS_STORAGE = "limits.storage";

function enforceable(resources: Resources): Resources {
  return new Map([...resources].filter(([key]) => key !== LIMITS_STORAGE));
}

/** All that an Environment asks for, counted or not. */
export function requestOf(environment: Environment): Resources {
  return enforceable(resourcesOf(specOf(environment).resourceQuota));
}

/** Who holds how much of a budget, by Environment uid. It starts from the stored grants, and changes only in memory. */
export class Ledger {
  /** The counted keys, and how much there is of each. */
  readonly hard: Resources;
  /** Why nothing may rise just now, if that is so. */
  readonly closed: string | undefined;
  readonly #holdings = new Map<string | undefined, Resources>();
  readonly #generations = new Map<string | undefined, number>();
  #total: Resources = new Map();

  constructor(budget: TenantResourceQuota) {
    this.hard = enforceable(resourcesOf(hardOf(budget)));
    this.closed = closureOf(budget);
    for (const { uid, generation, resources } of budget.status?.grants ?? []) {
      this.#holdings.set(uid, resourcesOf(resources));
      this.#generations.set(uid, generation);
    }
    this.#total = sum(this.#holdings.values());
  }

  get total(): Resources {
    return this.counted(this.#total);
  }

  /** Exactly the counted keys. One that is missing is 0. */
  counted(resources: Resources): Resources {
    return forKeys(this.hard, (key) => amount(resources, key));
  }

  has({ metadata }: Environment): boolean {
    return this.#holdings.has(metadata.uid);
  }

  /** Whether the stored grant was written in view of the Environment's present spec. */
  isCurrent({ metadata }: Environment): boolean {
    return this.#generations.get(metadata.uid) === metadata.generation;
  }

  /** Its grant. For a counted key with no grant yet, what its own ResourceQuota enforces. */
  heldBy({ metadata }: Environment, enforced: Resources = new Map()): Resources {
    const granted = this.#holdings.get(metadata.uid);
    return forKeys(this.hard, (key) => granted?.get(key) ?? amount(enforced, key));
  }

  hold(environment: Environment, resources: Resources): void {
    this.#total = sum([this.#withoutHolder(environment.metadata.uid), resources]);
    this.#holdings.set(environment.metadata.uid, resources);
  }

  /** Frees what is held by any but these. */
  keepOnly(environments: Environment[]): void {
    const living = new Set(environments.map(({ metadata }) => metadata.uid));
    for (const uid of this.#holdings.keys()) if (!living.has(uid)) this.#holdings.delete(uid);
    this.#total = sum(this.#holdings.values());
  }

  /** For each key in which the request rises above `held` and does not fit, a line that says so. */
  shortfalls(environment: Environment, held: Resources): string[] {
    const request = this.counted(requestOf(environment));
    const others = this.#withoutHolder(environment.metadata.uid);
    return keysAbove(request, held).flatMap((key) => {
      const need = `${key}: need ${formatQuantity(amount(request, key))}`;
      if (this.closed) return [`${need}, but ${this.closed}`];
      const left = greatest(ZERO, subtractQuantities(amount(this.hard, key), amount(others, key)));
      return exceeds(amount(request, key), left) ? [`${need}, tenant has ${formatQuantity(left)} left`] : [];
    });
  }

  #withoutHolder(uid: string | undefined): Resources {
    const held = this.#holdings.get(uid) ?? new Map();
    return forKeys(this.hard, (key) => subtractQuantities(amount(this.#total, key), amount(held, key)));
  }
}

function closureOf(budget: TenantResourceQuota): string | undefined {
  const name = `${budget.kind} ${budget.metadata.name}`;
  if (isTerminating(budget)) return `${name} is being deleted`;
  if (isPaused(budget)) return `${name} is paused`;
  return budgetFaults(budget).length > 0 ? `${name} is invalid` : undefined;
}
