import fc from "fast-check";
import { expect, it } from "vitest";
import { mergePatch } from "../../../shared/util/json.ts";
import { sameJson } from "../../../shared/util/values.ts";
import { SEED } from "../../../test/support/seeded.ts";
import { patchBetween, withDefaults, withRemovals } from "./json.ts";

it("merges objects, replaces lists and drops nulls", () => {
  const target = { a: { b: 1, c: 2 }, list: [1, 2], constructor: "kept" };
  expect(mergePatch(target, { a: { b: null, d: { e: null } }, list: [3], toString: "new" })).toEqual({
    a: { c: 2, d: {} },
    list: [3],
    constructor: "kept",
    toString: "new",
  });
});

it("removes what was last applied and is no longer wanted, and keeps other writers' fields", () => {
  const patch = withRemovals({ spec: { a: 0 } }, { spec: { a: 1, b: 2 } });
  expect(mergePatch({ spec: { a: 1, b: 2, c: 3 } }, patch)).toEqual({ spec: { a: 0, c: 3 } });
});

it("takes a key that is undefined on both sides for absent", () => {
  expect(withRemovals({ a: 1, finalizers: undefined }, { finalizers: undefined })).toStrictEqual({ a: 1 });
});

it("fills in defaults below what is there, and never over a value", () => {
  const sized = { properties: { size: { default: 1 } } };
  const schema = {
    properties: { given: sized, absent: sized, made: { ...sized, default: {} }, list: { items: sized } },
    additionalProperties: sized,
  };
  expect(withDefaults(schema, { given: { size: 0 }, list: [{}], other: {} })).toEqual({
    given: { size: 0 },
    made: { size: 1 },
    list: [{ size: 1 }],
    other: { size: 1 },
  });
});

it("gives the merge patch between any two objects", () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(
      fc.constantFrom("a", "b", "c"),
      fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.array(fc.nat(2)), tie("object")),
      { maxKeys: 2 },
    ),
  }));
  fc.assert(
    fc.property(object, object, (from, to) => {
      expect(sameJson(mergePatch(from, patchBetween(from, to)), to)).toBe(true);
      expect(patchBetween(from, from)).toEqual({});
    }),
    { seed: SEED },
  );
});
