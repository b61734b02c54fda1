import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compileCesql } from "../../cli/dev/knative/filter.ts";
import { UNWATCHED_NAMESPACES } from "../api/install.ts";
import type { Change, Interest } from "../api/watches.ts";
import { Node, Pod, Secret } from "../kube/kinds.ts";
import { coverageOf, covers, fromCesql, toCesql, union } from "./filter.ts";

const cesqlOf = (...interests: Interest[]) => toCesql(coverageOf(interests));
const ANYWHERE = "namespace NOT IN ('lull-system', 'knative-eventing', 'knative-serving')";

it.each([
  {
    name: "names each kind and namespace once",
    interests: [Secret, Pod].flatMap((kind) => ["b", "a"].map((namespace) => ({ kind, namespace }))),
    cesql: "((kind IN ('Pod', 'Secret')) AND (namespace IN ('a', 'b')))",
  },
  {
    name: "leaves out a namespace where all are wanted",
    interests: [{ kind: Pod, namespace: "a" }, { kind: Pod }],
    cesql: `((kind IN ('Pod')) AND (${ANYWHERE}))`,
  },
  {
    name: "ignores the namespace of a cluster-scoped kind, and brackets every term",
    interests: [
      { kind: Node, namespace: "a", on: ["add"] },
      { kind: Pod, namespace: "a" },
    ],
    cesql:
      `((kind IN ('Node')) AND (${ANYWHERE}) AND (type IN ('dev.knative.apiserver.ref.add')))` +
      " OR ((kind IN ('Pod')) AND (namespace IN ('a')))",
  },
])("$name", ({ interests, cesql }) => {
  expect(cesqlOf(...interests)).toBe(cesql);
});

it.each(["", "*", "a b", "a') OR (kind IN ('Secret", ...UNWATCHED_NAMESPACES])("wants nothing in %j", (namespace) => {
  expect(coverageOf([{ kind: Pod, namespace }]).size).toBe(0);
});

it.each(["", "kind = 'Pod'", "((kind IN ('Pod')) AND (name IN ('a')))"])("trusts %j to cover nothing", (cesql) => {
  expect(fromCesql(cesql).size).toBe(0);
});

it("is covered by all namespaces or all changes, but not the other way round", () => {
  const wide = coverageOf([{ kind: Pod }]);
  for (const narrow of [coverageOf([{ kind: Pod, namespace: "a" }]), coverageOf([{ kind: Pod, on: ["add"] }])])
    expect([covers(wide, narrow), covers(narrow, wide)]).toEqual([true, false]);
});

describe("for any interests", () => {
  const KINDS = [Pod, Secret, Node];
  const CHANGES: Change[] = ["add", "update", "delete"];
  const interest = fc.record({
    kind: fc.constantFrom(...KINDS),
    namespace: fc.constantFrom(undefined, "a", "b", "or"),
    on: fc.option(fc.subarray(CHANGES, { minLength: 1 }), { nil: undefined }),
  });
  const interests = fc.array(interest, { minLength: 1 });

  it("passes exactly the events that are wanted", () => {
    const property = fc.property(interests, (given) => {
      const passes = compileCesql(cesqlOf(...given));
      for (const kind of KINDS)
        for (const namespace of kind.namespaced ? ["a", "b", "or", "other", "lull-system"] : [""])
          for (const change of CHANGES) {
            const wanted = given.some(
              (each) =>
                each.kind === kind &&
                (each.on ?? CHANGES).includes(change) &&
                (!kind.namespaced || (each.namespace ?? namespace) === namespace),
            );
            const event = { kind: kind.kind, namespace, type: `dev.knative.apiserver.ref.${change}` };
            expect(passes(event), JSON.stringify(event)).toBe(wanted && namespace !== "lull-system");
          }
    });
    fc.assert(property, { seed: 1 });
  });

  it("reads back what it wrote, and writes the same text in any order", () => {
    const property = fc.property(interests, (given) => {
      const [wanted, text] = [coverageOf(given), cesqlOf(...given)];
      const read = fromCesql(text);
      expect([covers(read, wanted), covers(wanted, read)]).toEqual([true, true]);
      expect([toCesql(read), cesqlOf(...given.toReversed())]).toEqual([text, text]);
    });
    fc.assert(property, { seed: 1 });
  });

  it("loses nothing when a stored filter is widened", () => {
    const property = fc.property(interests, interests, (old, added) => {
      expect(toCesql(union([fromCesql(cesqlOf(...old)), coverageOf(added)]))).toBe(cesqlOf(...old, ...added));
    });
    fc.assert(property, { seed: 1 });
  });
});

it("takes every namespace for a kind that is wanted in over 500, and only for that kind", () => {
  const podsIn = (count: number) => Array.from({ length: count }, (_, i) => ({ kind: Pod, namespace: `n${i}` }));
  const secret = { kind: Secret, namespace: "a" };

  expect(cesqlOf(secret, ...podsIn(500))).not.toContain(ANYWHERE);
  expect(cesqlOf(secret, ...podsIn(501))).toBe(cesqlOf(secret, { kind: Pod }));
});
