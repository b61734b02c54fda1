import { Type } from "@sinclair/typebox";
import { describe, expect, it } from "vitest";
import { defineApi } from "../api/crd.ts";
import { statusSchema } from "../api/schema.ts";
import { Settings } from "../api/settings.ts";
import { create } from "../api/writes.ts";
import { conditionOf, ready } from "../kube/conditions.ts";
import { ConfigMap, namespacedKind } from "../kube/kinds.ts";
import { planFirstRound, planRound } from "./round.ts";

const Banner = defineApi(namespacedKind("example.com/v1", "Banner", "banners"), {
  schema: Type.Object({ spec: Type.Object({ text: Type.String() }), status: Type.Optional(statusSchema({})) }),
});
const FINALIZER = "example.com/banner";
const now = new Date("2030-01-01T12:00:00Z");
const write = create(ConfigMap, { metadata: { name: "page" } });
const def = {
  kind: Banner,
  validate: ({ spec }) => (spec.text ? [] : ["spec.text: is blank"]),
  observe: async () => ({}),
  plan: () => ({ writes: [write], status: { conditions: [ready("Shown")] } }),
  finalizer: { name: FINALIZER, inherited: /^old\//, plan: () => ({ writes: [write], finalized: true }) },
};
const aBanner = ({ text = "hello", status = undefined, ...metadata } = {}) => ({
  apiVersion: Banner.apiVersion,
  kind: Banner.kind,
  metadata: { name: "a", uid: "u", resourceVersion: "1", generation: 1, finalizers: [FINALIZER], ...metadata },
  spec: { text },
  status,
});
const deleted = { deletionTimestamp: "2030-01-01T11:00:00Z" };
const contextWith = ({ crd = { metadata: {} }, results = [], selector = "" } = {}) => ({
  settings: new Settings({ LULL_ROOT_SELECTOR: selector }),
  now: () => now,
  results,
  read: { get: async () => crd },
});
const finalizersIn = (patch) => patch?.body.metadata.finalizers;

it.each([
  { name: "plans a live root", root: {}, is: "live", writes: [write], reason: "Ready" },
  { name: "adds the finalizer and nothing else", root: { finalizers: [] }, is: "live", adds: [FINALIZER] },
  { name: "writes nothing for a paused root", root: { labels: { "lull.dev/paused": "true" } }, is: "paused" },
  {
    name: "plans a selected root",
    root: { labels: { a: "b" } },
    selector: "a=b",
    is: "live",
    writes: [write],
    reason: "Ready",
  },
  { name: "adds no finalizer to an unselected root", root: { finalizers: [] }, selector: "a=b", is: "unselected" },
  { name: "leaves an unselected root's finalizer", root: deleted, selector: "a=b", is: "unselected" },
  { name: "reports an invalid root", root: { text: "" }, is: "invalid", reason: "InvalidSpec" },
  {
    name: "reports an invalid root with its own reason",
    root: { text: "" },
    options: { invalid: { reason: "Blank" } },
    is: "invalid",
    reason: "Blank",
  },
  {
    name: "shows a malformed root to none of the function's code",
    root: { text: 7, finalizers: [] },
    options: { invalid: { reason: "Blank", plan: def.plan } },
    is: "invalid",
    reason: "InvalidSpec",
  },
  {
    name: "cleans up after an invalid root, and leaves a stranger's finalizer",
    root: { ...deleted, text: "", finalizers: ["old/one", "other/one", FINALIZER] },
    is: "terminating",
    writes: [write],
    leaves: ["other/one"],
  },
  { name: "cleans up only once", root: { ...deleted, finalizers: ["other/one"] }, is: "terminating" },
  {
    name: "cleans up nothing while the CRD goes",
    root: deleted,
    crd: { metadata: deleted },
    is: "terminating",
    leaves: [],
  },
])("$name", async ({ root, options, crd, selector, is, writes = [], reason, adds, leaves }) => {
  const round = await planRound({ ...def, ...options }, aBanner(root), contextWith({ crd, selector }));

  expect(round).toMatchObject({ stage: { is }, writes });
  expect(conditionOf(round, "Ready")?.reason).toBe(reason);
  expect([round.addFinalizer, round.removeFinalizer].map(finalizersIn)).toEqual([adds, leaves]);
});

it("shows a preview what follows the finalizer", async () => {
  const round = await planFirstRound(def, aBanner({ finalizers: [] }), contextWith());
  expect([finalizersIn(round.addFinalizer), round.writes]).toEqual([[FINALIZER], [write]]);
});

describe("a refused write", () => {
  const results = [{ write, outcome: "refused", code: 403, message: "exceeded quota" }];

  it.each([
    { failingSince: undefined, seconds: 15 },
    { failingSince: "2030-01-01T11:59:00Z", seconds: 60 },
    { failingSince: "2030-01-01T09:00:00Z", seconds: 300 },
  ])("is reported, and tried again after $seconds s", async ({ failingSince, seconds }) => {
    const status = failingSince && {
      conditions: [{ type: "Ready", status: "False", lastTransitionTime: failingSince }],
    };
    const round = await planRound(def, aBanner({ status }), contextWith({ results }));

    expect(conditionOf(round, "Ready")).toMatchObject({
      status: "False",
      reason: "WriteRefused",
      message: "exceeded quota",
    });
    expect(round.wakeAt).toEqual(new Date(now.getTime() + seconds * 1000));
  });

  it("is tried again if the plan reports it", async () => {
    const round = await planRound({ ...def, refused: () => undefined }, aBanner(), contextWith({ results }));
    expect([conditionOf(round, "Ready")?.reason, round.wakeAt]).toEqual(["Ready", new Date("2030-01-01T12:00:15Z")]);
  });
});
