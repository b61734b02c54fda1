import { quote } from "../util/text.ts";

export type QuantityFormat = "DecimalSI" | "BinarySI" | "DecimalExponent";

/** A Kubernetes resource quantity, exactly. `nanos` is its value times 10^9; `format` only says how it prints. */
export interface Quantity {
  readonly nanos: bigint;
  readonly format: QuantityFormat;
}

/** The quantity 0. */
export const ZERO: Quantity = { nanos: 0n, format: "DecimalSI" };

const MAX_LENGTH = 64;
const MAX_EXPONENT = 100;
const ONE = 10n ** 9n;
const MILLI = 10n ** 6n;
/** Kubernetes cuts a binary quantity down to this. */
const MAX_BINARY = (2n ** 63n - 1n) * ONE;
/** By powers of 1000, from a nano up. */
const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/** By powers of 1024. */
const BINARY_SUFFIXES = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const SYNTAX = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([+-]?\d+)|([numkMGTPE]?))$/;

/**
 * Parses a quantity, and gives undefined if `validateQuantity` would refuse its form. A part of a nano rounds away from
 * 0.
 */
export function parseQuantity(value: string | number): Quantity | undefined {
  const parsed = parse(value);
  return typeof parsed === "string" ? undefined : parsed;
}

/** Says why a value cannot be an amount of a resource, if it cannot. */
export function validateQuantity(value: string | number): string | undefined {
  const parsed = parse(value);
  const error = typeof parsed === "string" ? parsed : parsed.nanos < 0n ? "is negative" : undefined;
  return error && `${quote(String(value))} ${error}`;
}

/** The quantity, or what is wrong with it. The limits are checked before any power is taken. */
function parse(value: string | number): Quantity | string {
  const text = String(value);
  if (text.length > MAX_LENGTH) return `is longer than ${MAX_LENGTH} characters`;
  if (typeof value === "number" && value > Number.MAX_SAFE_INTEGER)
    return "is too large for a number: put it in quotes";
  const match = SYNTAX.exec(text);
  if (!match) return "is not a quantity such as 500m or 2Gi";
  const [, sign, whole, fraction = "", binary, exponent, decimal = ""] = match;
  if (Math.abs(Number(exponent)) > MAX_EXPONENT) return `has an exponent beyond ±${MAX_EXPONENT}`;

  const digits = BigInt(`${whole}${fraction}`) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ""));
  const power = 3 * DECIMAL_SUFFIXES.indexOf(decimal) + Number(exponent ?? 0) - fraction.length;
  const exact = power >= 0 ? digits * 10n ** BigInt(power) : divideAway(digits, 10n ** BigInt(-power));
  const size = binary && exact > MAX_BINARY ? MAX_BINARY : exact;
  const isBinary = binary && (size === 0n || size >= ONE);
  return {
    nanos: sign === "-" ? -size : size,
    format: isBinary ? "BinarySI" : exponent ? "DecimalExponent" : "DecimalSI",
  };
}

/** Shows a quantity as Kubernetes does: a whole number with the largest suffix that keeps it whole. */
export function formatQuantity({ nanos, format }: Quantity): string {
  if (nanos === 0n) return "0";
  if (nanos < 0n) return `-${formatQuantity({ nanos: -nanos, format })}`;
  if (format === "BinarySI" && nanos % ONE === 0n && nanos >= 1024n * ONE) {
    const [number, steps] = factorOut(nanos / ONE, 1024n, BINARY_SUFFIXES.length - 1);
    return `${number}${BINARY_SUFFIXES[steps]}`;
  }
  if (format === "DecimalExponent") {
    const [number, steps] = factorOut(nanos, 1000n, Math.floor((MAX_EXPONENT + 9) / 3));
    return steps === 3 ? `${number}` : `${number}e${3 * steps - 9}`;
  }
  const [number, steps] = factorOut(nanos, 1000n, DECIMAL_SUFFIXES.length - 1);
  return `${number}${DECIMAL_SUFFIXES[steps]}`;
}

function factorOut(value: bigint, base: bigint, maxSteps: number): [rest: bigint, steps: number] {
  let [rest, steps] = [value, 0];
  for (; steps < maxSteps && rest % base === 0n; steps++) rest /= base;
  return [rest, steps];
}

function divideAway(value: bigint, divisor: bigint): bigint {
  return (value + (value < 0n ? 1n - divisor : divisor - 1n)) / divisor;
}

/** Rounds a quantity as the API server does in a list of resources. */
export function roundUpToMilli({ nanos, format }: Quantity): Quantity {
  return { nanos: divideAway(nanos, MILLI) * MILLI, format };
}

/** Adds quantities. The sum has the format of the first that is not zero. */
export function addQuantities(a: Quantity, b: Quantity): Quantity {
  return { nanos: a.nanos + b.nanos, format: a.nanos === 0n ? b.format : a.format };
}

/** Gives the first quantity less the second. */
export function subtractQuantities(a: Quantity, b: Quantity): Quantity {
  return addQuantities(a, { ...b, nanos: -b.nanos });
}

/** Orders two quantities by their values. */
export function compareQuantities(a: Quantity, b: Quantity): -1 | 0 | 1 {
  return a.nanos < b.nanos ? -1 : a.nanos > b.nanos ? 1 : 0;
}
