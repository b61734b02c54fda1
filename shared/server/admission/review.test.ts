import { Type } from "@sinclair/typebox";
import { describe, expect, it } from "vitest";
import { defineApi } from "../../api/crd.ts";
import { defineFunction } from "../../api/define.ts";
import { defineRoot } from "../../api/root.ts";
import { statusSchema } from "../../api/schema.ts";
import { Settings } from "../../api/settings.ts";
import { namespacedKind } from "../../kube/kinds.ts";
import type { Obj } from "../../kube/objects.ts";
import { convertAll, reviewText } from "./convert.ts";
import { parseAdmissionRequest, review } from "./review.ts";
import { webhooksOf } from "./webhooks.ts";

const schema = Type.Object({
  spec: Type.Object({ size: Type.Optional(Type.Integer()), depth: Type.Optional(Type.Integer()) }),
  status: Type.Optional(statusSchema({})),
});
const Tray = defineApi(namespacedKind("example.com/v2", "Tray", "trays"), {
  schema,
  columns: [],
  older: [
    {
      version: "v1",
      schema,
      columns: [],
      toStored: (old) => ({ ...old, spec: { size: old.spec } }),
      fromStored: (tray) => ({ ...tray, spec: Object(tray.spec).size }),
    },
  ],
});
const hooksFor = (admission, admissionRules = []) => {
  const root = defineRoot({
    kind: Tray,
    validate: ({ spec }) =>
      Object.entries(spec).flatMap(([field, n]) => (n > 0 ? [] : `spec.${field}: must be positive`)),
    admission,
    admissionRules,
    observe: async () => ({}),
    plan: () => ({ writes: [] }),
  });
  return webhooksOf([defineFunction({ name: "trays", roots: [root] })]);
};
const hooks = hooksFor({ defaults: ({ spec }) => ({ size: 1, ...spec }) });
const tray = (spec: unknown, apiVersion = Tray.apiVersion): Obj => ({
  apiVersion,
  kind: "Tray",
  metadata: { name: "a" },
  spec,
});

function ask(operation: string, object: Obj | null, oldObject: Obj | null = null, by = hooks) {
  const request = parseAdmissionRequest({ request: { uid: "1", kind: {}, operation, object, oldObject } });
  return review(by, request, { settings: new Settings({}) });
}

describe("a review", () => {
  it("validates what mutation left, and answers with the difference", async () => {
    const { allowed, patch = "" } = await ask("CREATE", tray({}));
    expect([allowed, JSON.parse(atob(patch))]).toEqual([true, [{ op: "add", path: "/spec/size", value: 1 }]]);
  });

  it.each([
    { name: "a broken rule", object: tray({ size: 0 }), message: "spec.size: must be positive" },
    {
      name: "a broken schema, before any rule runs",
      object: tray({ size: "big" }),
      message: "spec.size: must be integer",
    },
    {
      name: "every break of the schema at once",
      object: tray({ size: "big", depth: "deep" }),
      message: "spec.size: must be integer; spec.depth: must be integer",
    },
    { name: "a missing spec", object: tray(undefined), message: "spec: is required" },
  ])("refuses $name", async ({ object, message }) => {
    expect(await ask("CREATE", object)).toMatchObject({ allowed: false, status: { message } });
  });

  it("lets an invalid object change, as long as its spec does not", async () => {
    expect(await ask("UPDATE", tray({ size: 0 }), tray({ size: 0 }))).toEqual({ uid: "1", allowed: true });
  });

  it.each([
    { name: "refuses a stored error", admission: undefined, spec: { size: 0, depth: 2 }, allowed: false },
    {
      name: "keeps a stored error",
      admission: { allowsStoredErrors: true },
      spec: { size: 0, depth: 2 },
      allowed: true,
    },
    {
      name: "refuses a new error",
      admission: { allowsStoredErrors: true },
      spec: { size: 0, depth: 0 },
      allowed: false,
    },
    { name: "checks nothing", admission: false, spec: { size: 0, depth: 0 }, allowed: true },
    { name: "asks the cluster", admission: { check: async () => ["no room"] }, spec: { size: 1 }, allowed: false },
  ])("of an update $name with $admission", async ({ admission, spec, allowed }) => {
    expect(await ask("UPDATE", tray(spec), tray({ size: 0 }), hooksFor(admission))).toMatchObject({ allowed });
  });

  it.each([
    ["UPDATE", "request.oldObject must be an object"],
    ["constructor", "request.operation must be"],
  ])("names what a request for %s lacks", (operation, cause) => {
    expect(() => ask(operation, tray({}))).toThrow(cause);
  });

  it.each([
    { size: 0, warnings: undefined },
    { size: 1, warnings: ["mind the gap"] },
  ])("warns only of a valid spec: $size", async ({ size, warnings }) => {
    const by = hooksFor({ allowsStoredErrors: true, warnings: () => ["mind the gap"] });
    expect((await ask("UPDATE", tray({ size, depth: 1 }), tray({ size: 0 }), by)).warnings).toEqual(warnings);
  });

  it("gives a rule that fails open a webhook of its own, beside one that does not", () => {
    const advice = { kind: Tray, on: ["DELETE"], failOpen: true, validate: async () => ({ errors: [] }) };
    expect(hooksFor({}, [advice])).toMatchObject([
      { name: "trays.trays.lull.dev", rules: [{ failOpen: undefined }] },
      { name: "optional.trays.trays.lull.dev", on: ["DELETE"], rules: [{ failOpen: true }], wakes: false },
    ]);
  });

  it("hears of every change to a root kind that Knative cannot watch", () => {
    expect(hooks.map(({ phase, on, wakes }) => ({ phase, on, wakes }))).toEqual([
      { phase: "mutate", on: ["CREATE", "UPDATE"], wakes: false },
      { phase: "validate", on: ["CREATE", "UPDATE", "DELETE"], wakes: true },
    ]);
  });
});

describe("a conversion", () => {
  const convert = (desiredAPIVersion: string, ...objects: Obj[]) =>
    convertAll([Tray], { request: { uid: "1", desiredAPIVersion, objects } });

  it("brings a mixed list to one version", () => {
    const mixed = [tray(3, "example.com/v1"), tray({ size: 4 })];
    expect(convert("example.com/v2", ...mixed)).toMatchObject({ convertedObjects: [tray({ size: 3 }), mixed[1]] });
    expect(convert("example.com/v1", ...mixed)).toMatchObject({
      convertedObjects: [mixed[0], tray(4, "example.com/v1")],
    });
  });

  it.each([0, 1, 5000])("writes the answer for %i objects in short pieces", (count) => {
    const response = convert("example.com/v1", ...Array(count).fill(tray({ size: 4 })));
    const pieces = [...reviewText(response)];
    expect(JSON.parse(pieces.join(""))).toEqual({
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "ConversionReview",
      response,
    });
    expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(70_000);
  });

  it("refuses an object that is larger than any stored one, and takes the largest that the API server does", () => {
    const ofMebibytes = (count: number) => tray({ size: "€".padEnd(count * 2 ** 20) });
    expect(convert("example.com/v1", ofMebibytes(3)).result).toEqual({ status: "Success" });
    expect(() => convert("example.com/v1", ofMebibytes(5))).toThrow("one object in it takes over 8 MiB");
  });

  it("fails for an unknown version", () => {
    expect(convert("example.com/v3", tray({}))).toEqual({
      uid: "1",
      result: { status: "Failure", message: 'Tray has no version "example.com/v3"' },
    });
  });
});
