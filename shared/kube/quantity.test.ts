import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { eachUpstream, hasUpstream } from "../../test/support/data.ts";
import {
  addQuantities,
  compareQuantities,
  formatQuantity,
  parseQuantity,
  roundUpToMilli,
  subtractQuantities,
  validateQuantity,
  ZERO,
} from "./quantity.ts";

const seeded = { seed: 4, numRuns: 1000 };
const quantity = fc.record({
  nanos: fc
    .tuple(fc.bigInt(-5000n, 5000n), fc.constantFrom(1n, 1000n, 10n ** 9n), fc.constantFrom(10n, 1024n), fc.nat(5))
    .map(([digits, unit, base, power]) => digits * unit * base ** BigInt(power)),
  format: fc.constantFrom("DecimalSI", "BinarySI", "DecimalExponent"),
});
const sumOf = (texts: string[]) => texts.map((text) => parseQuantity(text)).reduce(addQuantities, ZERO);

it.each([
  [["2500m", "4"], "6500m"],
  [["4608Mi", "8Gi"], "12800Mi"],
  [["0", "1Gi", "1024Mi"], "2Gi"],
  [["1G", "1Gi"], "2073741824"],
  [["0.1", "0.2"], "300m"],
  [["9007199254740993", "1"], "9007199254740994"],
  [["1000E"], "1000E"],
  [["1e100", "1e100"], "20e99"],
])("sums %j to %s", (terms, total) => {
  expect(formatQuantity(sumOf(terms))).toBe(total);
});

it.each([
  ["1e999999999", "has an exponent beyond ±100"],
  ["1e-101", "has an exponent beyond ±100"],
  ["1".repeat(65), "is longer than 64 characters"],
  ["-1m", "is negative"],
  [-1, "is negative"],
  [2 ** 53, "put it in quotes"],
  ...["", ".", "Gi", "1e1.5", "1 Gi", "1\n", "0x10", "١"].map((text) => [text, "is not a quantity"]),
])("faults %j", (value, fault) => {
  expect(validateQuantity(value)).toContain(fault);
});

it.each(["0", "-0", "1e100", "1".repeat(64), 4])("takes %j", (value) => {
  expect(validateQuantity(value)).toBeUndefined();
});

it("reads back what it prints, and prints that the same again", () => {
  const roundTrip = fc.property(quantity, (each) => {
    const parsed = parseQuantity(formatQuantity(each));
    expect(parsed.nanos).toBe(each.nanos);
    expect(formatQuantity({ ...parsed, format: each.format })).toBe(formatQuantity(each));
  });
  fc.assert(roundTrip, seeded);
});

it("sums and subtracts exactly, in any mix of formats", () => {
  const exact = fc.property(fc.array(quantity), (terms) => {
    const total = sumOf(terms.map(formatQuantity));
    expect(total.nanos).toBe(terms.reduce((sum, { nanos }) => sum + nanos, 0n));
    expect(terms.reduce(subtractQuantities, total).nanos).toBe(0n);
  });
  fc.assert(exact, seeded);
});

it("rounds up to the next whole milli", () => {
  const rounding = fc.property(fc.bigInt(0n, 10n ** 12n), (nanos) => {
    const rounded = roundUpToMilli({ ...ZERO, nanos }).nanos;
    expect([rounded % 1_000_000n, rounded >= nanos, rounded - nanos < 1_000_000n]).toEqual([0n, true, true]);
  });
  fc.assert(rounding, seeded);
});

describe.skipIf(!hasUpstream)("Kubernetes' own cases", () => {
  const each = (group: string) => eachUpstream("tenant-quota/vectors/quantity.json", group);
  const exactly = ({ nanos, format }) => ({ nanos: BigInt(nanos), format });

  each("parse")("parses $input", ({ input, inQuota, ...rest }) => {
    const expected = exactly(rest);
    expect(parseQuantity(input)).toEqual(expected);
    expect(parseQuantity(`+${input}`)).toEqual(expected);
    expect(parseQuantity(`-${input}`)).toEqual({ ...expected, nanos: -expected.nanos });
    expect(roundUpToMilli(expected).nanos).toBe(parseQuantity(inQuota).nanos);
  });

  each("invalid")("refuses %j", (input) => {
    expect(parseQuantity(input)).toBeUndefined();
  });

  each("format")("prints $output", ({ output, alternate, ...rest }) => {
    const { nanos, format } = exactly(rest);
    expect(formatQuantity({ nanos, format })).toBe(output);
    expect(formatQuantity({ nanos: -nanos, format })).toBe(nanos === 0n ? output : `-${output}`);
    expect(formatQuantity(parseQuantity(alternate ?? output))).toBe(output);
  });

  each("parseThenFormat")("prints $input as $output", ({ input, output }) => {
    expect(formatQuantity(parseQuantity(input))).toBe(output);
  });

  each("compare")("compares $a with $b", ({ a, b, result }) => {
    expect(compareQuantities(parseQuantity(a), parseQuantity(b))).toBe(result);
  });

  each("add")("adds, case %#", ({ a, b, nanos }) => {
    expect(addQuantities(exactly(a), exactly(b)).nanos).toBe(BigInt(nanos));
  });

  each("subtract")("subtracts, case %#", ({ a, b, nanos }) => {
    expect(subtractQuantities(exactly(a), exactly(b)).nanos).toBe(BigInt(nanos));
  });

  each("addKeepsSuffix")("prints $a + $b as $output", ({ a, b, output }) => {
    expect(formatQuantity(sumOf([a, b]))).toBe(output);
  });
});
