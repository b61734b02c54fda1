import { isDnsLabel } from "lull/schema";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../../shared/util/values.ts";
import { deepFreeze } from "../../../test/support/data.ts";
import { sha1, UNIT_LABEL_VALUE } from "../labels.ts";
import { anEDeployment } from "../testing/objects.ts";
import { stored } from "../testing/world.ts";
import { childFor, childNameOf } from "./child.ts";

const build = (spec: object, target = "east") => childFor(deepFreeze(stored(anEDeployment("web", spec))), target);
const patched = (...patch: object[]) =>
  build({ placement: {}, overrides: [{ targets: ["east"], patch }] }).spec.template;

it("labels a site's child, pins it, and sends no replicas that were not asked for", () => {
  const labels = { "lull.dev/edeployment": "web", "lull.dev/target": "east" };
  const { metadata, spec } = build({ placement: {}, selector: { matchLabels: { app: "web", extra: "x" } } });

  expect(metadata).toMatchObject({ name: "web-east", labels });
  expect(spec).toEqual({
    selector: { matchLabels: { app: "web", extra: "x", ...labels } },
    template: {
      metadata: { labels: { app: "web", extra: "x", ...labels } },
      spec: { containers: [{ name: "main", image: "nginx:1.27" }], nodeSelector: { east: UNIT_LABEL_VALUE } },
    },
  });
});

// A new hash would make an upgrade of lull write every child.
it.each([
  { spec: { placement: {}, replicas: 2 }, hash: "58fb7868de9a0f487a2b8bc0e333b8b0" },
  { spec: { placement: {} }, hash: "f59456a88c6ea3d0105bee658645a8bd" },
  { spec: {}, hash: "78eaa8755d1f44fda32b5e5193555794" },
])("gives $spec the hash that stored children have", ({ spec, hash }) => {
  expect(build(spec).metadata.annotations).toEqual({ "lull.dev/hash": hash });
});

it("pins a Node's child in every affinity term", () => {
  const terms = ["a", "b"].map((key) => ({ matchExpressions: [{ key, operator: "Exists" }] }));
  const required = (nodeSelectorTerms: object[]) => ({
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  });
  const matchFields = [{ key: "metadata.name", operator: "In", values: ["edge1"] }];

  expect(build({}, "edge1").spec.template.spec.affinity).toEqual(required([{ matchFields }]));
  expect(build({ template: { spec: { affinity: required(terms) } } }, "edge1").spec.template.spec.affinity).toEqual(
    required(terms.map((term) => ({ ...term, matchFields }))),
  );
});

it("shortens what is no DNS label or label value", () => {
  const long = `${"n".repeat(60)}.example.com`;
  expect(childNameOf("web", "a.b")).toBe(`web-a-b-${sha256("web/a.b").slice(0, 8)}`);
  expect(isDnsLabel(childNameOf("web", long))).toBe(true);
  expect(build({}, long).metadata.labels["lull.dev/target"]).toBe(sha1(long));
});

it("applies the overrides that name the target, in order", () => {
  const overrides = [
    { targets: ["east"], replicas: 3, patch: [{ op: "add", path: "/spec/containers/-", value: { name: "log" } }] },
    { targets: ["east", "west"], replicas: 0, images: { log: "busybox:1" } },
    { targets: ["west"], replicas: 9 },
  ];
  const { spec } = build({ overrides });
  expect([spec.replicas, spec.template.spec.containers[1]]).toEqual([0, { name: "log", image: "busybox:1" }]);
});

describe("a patch", () => {
  it("moves, copies and tests", () => {
    const template = patched(
      { op: "copy", from: "/metadata/labels", path: "/metadata/annotations" },
      { op: "move", from: "/metadata/annotations/app", path: "/metadata/annotations/a~1b" },
      { op: "test", path: "/metadata/annotations/a~1b", value: "web" },
    );
    expect(template.metadata.annotations).toEqual({ "a/b": "web" });
  });

  it("cannot take the pin or lull's labels away", () => {
    expect(patched({ op: "replace", path: "", value: {} })).toMatchObject({
      metadata: { labels: { app: "web", "lull.dev/target": "east" } },
      spec: { nodeSelector: { east: UNIT_LABEL_VALUE } },
    });
  });

  it.each([
    { op: "test", path: "/spec/containers/0/name", value: "other" },
    { op: "add", path: "/spec/containers/7", value: {} },
    { op: "add", path: "no-slash", value: 1 },
    { op: "add", path: "/spec/hostname" },
    { op: "copy", path: "/spec/hostname" },
    { op: "move", from: "/spec", path: "/spec/inner" },
    { op: "replace", path: "", value: 3 },
    { op: "replace", path: "/constructor/keys", value: 1 },
    { op: "add", path: "/__proto__/polluted", value: 1 },
    { op: "add", path: "/__proto__", value: {} },
    { op: "copy", from: "/toString", path: "/spec/hostname" },
  ])("fails in one line for $op $path", (step) => {
    expect(() => patched(step)).toThrow(/^spec\.overrides\[0\]\.patch\[0\]: [^\n]+$/);
  });

  it("cannot blow the template up", () => {
    const steps = Array.from({ length: 60 }, (_, i) => ({ op: "copy", from: "/spec", path: `/spec/copy${i}` }));
    expect(() => patched(...steps)).toThrow("may copy 16 KiB");
  });
});
