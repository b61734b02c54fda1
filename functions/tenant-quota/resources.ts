import {
  addQuantities,
  compareQuantities,
  compareText,
  formatQuantity,
  intOrString,
  mapOf,
  parseQuantity,
  type Quantity,
  roundUpToMilli,
  validateQuantity,
  ZERO,
} from "../../shared/index.ts";

/** Resource names and their quantities, as an object stores them. */
export type ResourceList = Record<string, string | number>;
/** The same, parsed. */
export type Resources = ReadonlyMap<string, Quantity>;

const NUMBER = String.raw`(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`;
export const resourceList = mapOf(intOrString({ pattern: `^${NUMBER}(([KMGTPE]i)|[numkMGTPE]|([eE]${NUMBER}))?$` }));

export function resourceFaults(list: ResourceList | undefined, path: string): string[] {
  return Object.entries(list ?? {}).flatMap(([key, value]) => {
    const fault = validateQuantity(value);
    return fault ? [`${path}.${key}: ${fault}`] : [];
  });
}

/** Rounded as the API server rounds. A value that `resourceFaults` names counts as 0. */
export function resourcesOf(list: ResourceList | undefined): Resources {
  return new Map(
    Object.entries(list ?? {}).map(([key, value]) => {
      const parsed = parseQuantity(value);
      return [key, parsed && parsed.nanos > 0n ? roundUpToMilli(parsed) : ZERO];
    }),
  );
}

export function toList(resources: Resources): Record<string, string> {
  const sorted = [...resources].sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(sorted.map(([key, quantity]) => [key, formatQuantity(quantity)]));
}

export function amount(resources: Resources, key: string): Quantity {
  return resources.get(key) ?? ZERO;
}

/** A quantity for each key of `keys`. */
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

export function least(a: Quantity, b: Quantity): Quantity {
  return exceeds(a, b) ? b : a;
}

export function greatest(a: Quantity, b: Quantity): Quantity {
  return exceeds(b, a) ? b : a;
}

/** The keys, sorted, in which `a` has more than `b`. */
export function keysAbove(a: Resources, b: Resources): string[] {
  return [...a.keys()].filter((key) => exceeds(amount(a, key), amount(b, key))).sort();
}

/** Whether a stored list has exactly these keys and values, however it spells them. */
export function hasResources(stored: ResourceList | undefined, wanted: Resources): boolean {
  const entries = Object.entries(stored ?? {});
  return (
    entries.length === wanted.size &&
    entries.every(([key, value]) => wanted.has(key) && parseQuantity(value)?.nanos === amount(wanted, key).nanos)
  );
}
