import { util } from "lull";
import {
  addQuantities,
  compareQuantities,
  formatQuantity,
  parseQuantity,
  type Quantity,
  roundUpToMilli,
  subtractQuantities,
  ZERO,
} from "lull/kinds";
import { intOrString, mapOf, type TUnsafe, validateQuantity } from "lull/schema";

/** Maps resource names to quantities, as an object stores them. */
export type ResourceList = Record<string, string | number>;
/** Maps resource names to parsed quantities. */
export type Resources = ReadonlyMap<string, Quantity>;

const NUMBER = String.raw`(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`;
const quantity = intOrString({ pattern: `^${NUMBER}(([KMGTPE]i)|[numkMGTPE]|([eE]${NUMBER}))?$` });

export function resourceList(description: string): TUnsafe<ResourceList> {
  return mapOf(quantity, { description });
}

export function validateResources(list: ResourceList | undefined, path: string): string[] {
  return Object.entries(list ?? {}).flatMap(([key, value]) => {
    const error = validateQuantity(value);
    return error ? [`${path}.${key}: ${error}`] : [];
  });
}

/** Parses a list, and rounds as the API server does. An invalid value counts as 0. */
export function resourcesOf(list: ResourceList | undefined): Resources {
  return new Map(
    Object.entries(list ?? {}).map(([key, value]) => {
      const parsed = parseQuantity(value);
      return [key, parsed && parsed.nanos > 0n ? roundUpToMilli(parsed) : ZERO];
    }),
  );
}

export function toList(resources: Resources): Record<string, string> {
  const sorted = [...resources].sort(([a], [b]) => util.compareText(a, b));
  return Object.fromEntries(sorted.map(([key, quantity]) => [key, formatQuantity(quantity)]));
}

export function amount(resources: Resources, key: string): Quantity {
  return resources.get(key) ?? ZERO;
}

/** Computes a quantity for each key of `keys`. */
export function forKeys(keys: Resources, quantityOf: (key: string) => Quantity): Resources {
  return new Map([...keys.keys()].map((key) => [key, quantityOf(key)]));
}

export function sum(terms: Iterable<Resources>): Resources {
  const total = new Map<string, Quantity>();
  for (const term of terms) for (const [key, each] of term) total.set(key, addQuantities(amount(total, key), each));
  return total;
}

export function exceeds(a: Quantity, b: Quantity): boolean {
  return compareQuantities(a, b) > 0;
}

/** Gives what `taken` leaves of `total`, which is never less than 0. */
export function leftOf(total: Quantity, taken: Quantity): Quantity {
  return exceeds(taken, total) ? ZERO : subtractQuantities(total, taken);
}

export function least(a: Quantity, b: Quantity): Quantity {
  return exceeds(a, b) ? b : a;
}

/** Gives the largest quantity of each key that any term has. */
export function greatest(terms: Iterable<Resources>): Resources {
  const most = new Map<string, Quantity>();
  for (const term of terms)
    for (const [key, each] of term) if (!most.has(key) || exceeds(each, amount(most, key))) most.set(key, each);
  return most;
}

/** Raises each key of `held` to what `request` has of it, if that is more. */
export function raisedTo(held: Resources, request: Resources): Resources {
  return new Map(
    [...held].map(([key, each]) => [key, exceeds(amount(request, key), each) ? amount(request, key) : each]),
  );
}

/** Lists the keys in which `a` has more than `b`, sorted. */
export function keysAbove(a: Resources, b: Resources): string[] {
  return [...a.keys()].filter((key) => exceeds(amount(a, key), amount(b, key))).sort();
}

/** Says whether a stored list has exactly these keys and values, however it spells them. */
export function hasResources(stored: ResourceList | undefined, wanted: Resources): boolean {
  const entries = Object.entries(stored ?? {});
  return (
    entries.length === wanted.size &&
    entries.every(([key, value]) => wanted.has(key) && parseQuantity(value)?.nanos === amount(wanted, key).nanos)
  );
}
