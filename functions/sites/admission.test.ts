import { sameKind } from "lull/kinds";
import { expect, it } from "vitest";
import { admissionRulesOf } from "../../shared/api/admission.ts";
import { deleteWarning } from "./group/admission.ts";
import { sites } from "./index.ts";
import { aGroup, aNode, anEDeployment, aUnit } from "./testing/objects.ts";
import { contextOver } from "./testing/world.ts";
import { deleteWarning as unitDeleteWarning } from "./unit/admission.ts";

const world = [
  aNode("east"),
  aNode("n"),
  aUnit("east"),
  anEDeployment("web", { placement: { nodeGroups: ["shops"] } }),
];
const ctx = contextOver(() => world);
const validate = (object, old?) =>
  admissionRulesOf(sites)
    .find(({ kind }) => sameKind(kind, object))
    .validate({ object, old }, ctx);
const setting = (setNode: object) => aUnit("east", { setNode });
const taint = { key: "site", effect: "NoSchedule" };
const long = "a".repeat(64);
const images = { targets: ["east"], images: { sidecar: "nginx:1.28" } };

it.each([
  [aUnit(long), "metadata.name: is longer than 63 characters"],
  [aGroup(long), "metadata.name: is longer than 63 characters"],
  [aUnit("east", { selector: { matchLabels: { "a,b": "c" } } }), 'spec.selector.matchLabels: "a,b" is not a label key'],
  [setting({ labels: { a: "b c" } }), 'spec.setNode.labels: "b c" is not a label value'],
  [setting({ labels: { "lull.dev/paused": "true" } }), "is under lull.dev/"],
  [setting({ annotations: { "lull.dev/sites": "{}" } }), "is under lull.dev/"],
  [setting({ annotations: { "a:b": "" } }), '"a:b" is not an annotation key'],
  [setting({ annotations: { a: "x".repeat(40_000) } }), "are larger than 32 KiB"],
  [setting({ taints: [{ ...taint, effect: "Never" }] }), 'spec.setNode.taints[0].effect: "Never" is not one of'],
  [setting({ taints: [{ ...taint, key: "node.kubernetes.io/not-ready" }] }), "is under node.kubernetes.io/"],
  [setting({ taints: [taint, { ...taint, value: "x" }] }), "taints[1]: an earlier taint has the same key and effect"],
  [aGroup("shops", { autoFindNodeKeys: ["!zone"] }), 'spec.autoFindNodeKeys[0]: "!zone" is not a label key'],
  [anEDeployment("web", { selector: { matchLabels: { app: "other" } } }), "spec.selector: does not match"],
  [anEDeployment("web", { replicas: -1 }), "spec.replicas: must not be negative"],
  [anEDeployment("web", { overrides: [{ replicas: -1 }] }), "spec.overrides[0].replicas: must not be negative"],
  [anEDeployment("web", { overrides: [images] }), 'spec.overrides[0].images: the template has no container "sidecar"'],
  [
    anEDeployment("web", { template: { spec: { nodeSelector: { a: "b,c" } } } }),
    'spec.template.spec.nodeSelector: "b,c"',
  ],
])("refuses %#: $1", async (object, error) => {
  expect((await validate(object)).errors).toEqual([expect.stringContaining(error)]);
});

it.each([
  { ...aUnit("bare"), spec: undefined },
  aUnit("constructor", { setNode: { labels: {}, taints: [taint, { ...taint, effect: "NoExecute" }] } }),
  aGroup("all", { selector: {} }),
  aGroup("many-keys", { autoFindNodeKeys: [..."abcdefghijklm"] }),
  anEDeployment(long, { selector: {} }),
  anEDeployment("patched", {
    overrides: [
      { targets: ["east"], patch: [{ op: "add", path: "/spec/containers/-", value: { name: "sidecar" } }] },
      images,
    ],
  }),
])("allows $metadata.name", async (object) => {
  const { errors, warnings = [] } = await validate(object);
  expect([errors, warnings]).toEqual([[], []]);
});

it("lets a stored error pass, and no new one", async () => {
  const old = setting({ labels: { "lull.dev/a": "" } });
  expect((await validate({ ...old, spec: { ...old.spec, nodes: ["n"] } }, old)).errors).toEqual([]);
  expect((await validate(setting({ labels: { "lull.dev/b": "" } }), old)).errors).toHaveLength(1);
});

it.each([
  [aUnit("east", { autonomyLevel: "L4" }), ["spec.autonomyLevel: L4 works as L3, and no K3s cluster is built"]],
  [
    aUnit("east", { autonomyLevel: "L6" }),
    ['spec.autonomyLevel: "L6" is not one of L1, L2, L3, L4, L5, and works as L3'],
  ],
  [
    setting({ labels: { east: "x" } }),
    ['spec.setNode.labels: "east" is the membership label, whose value is nodeunits.superedge.io'],
  ],
  [
    anEDeployment("a", { selector: { matchExpressions: [{ key: "tier", operator: "In", values: ["till", "shop"] }] } }),
    ['spec.template.metadata.labels: lacks "tier", which the selector needs, so the Pods get the value "till"'],
  ],
  [
    aUnit("a", { nodes: ["n", "m", "no/name"] }),
    ["spec.nodes: Node m does not exist", "spec.nodes: Node no/name does not exist"],
  ],
  [aGroup("a", { nodeUnits: ["east", "wset"] }), ["spec.nodeUnits: NodeUnit wset does not exist"]],
  [
    anEDeployment("a", {
      placement: { nodeUnits: ["wset"], nodeGroups: ["shops"] },
      overrides: [{ targets: ["east", "est"] }],
    }),
    ["NodeUnit wset does not exist", "NodeGroup shops does not exist", "spec.overrides: NodeUnit est does not exist"],
  ],
])("warns of $1", async (object, warnings) => {
  expect(await validate(object)).toEqual({ errors: [], warnings });
});

it.each([
  ["shops", [expect.stringContaining("EDeployment/default/web")]],
  ["unused", []],
])("allows the delete of the group %s", async (name, warnings) => {
  expect(await deleteWarning.validate({ old: aGroup(name) }, ctx)).toEqual({ errors: [], warnings });
});

const k3s = { autonomyLevel: "L4", unitCredentialConfigMapRef: { name: "east-cm-kins" } };

it.each([
  { name: "an ordinary unit", spec: {}, status: { takeover: {} }, warnings: [] },
  { name: "an L4 unit with no K3s cluster", spec: { autonomyLevel: "L4" }, warnings: [] },
  { name: "an inherited L4 unit", spec: k3s, status: { takeover: {} }, warnings: ["stays for now"] },
  { name: "an L4 unit whose takeover is over", spec: k3s, warnings: ["K3s cluster stop"] },
])("allows the delete of $name", async ({ spec, status, warnings }) => {
  expect(await unitDeleteWarning.validate({ old: { ...aUnit("east", spec), status } }, ctx)).toEqual({
    errors: [],
    warnings: warnings.map((text) => expect.stringContaining(text)),
  });
});
