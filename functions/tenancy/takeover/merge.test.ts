import { expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { mergeLive } from "./merge.ts";

const head = { apiVersion: "example.com/v1", kind: "Thing" };
const [A, B] = [
  { name: "a", value: "1" },
  { name: "b", value: "2" },
];
const itemFields = { ".": {}, "f:name": {}, "f:value": {} };
const envOf = (...names: string[]) => ({
  "f:env": Object.fromEntries(names.map((name) => [`k:{"name":"${name}"}`, itemFields])),
});
const fields = (...names: string[]) => Object.fromEntries(names.map((name) => [`f:${name}`, {}]));
const port = { 'k:{"port":80,"protocol":"TCP"}': { ".": {}, ...fields("port", "protocol") } };

it.each([
  {
    name: "keeps the operator's defaults, and leaves out others' fields and the server's",
    asked: { image: "a" },
    live: { image: "a", policy: "Always", paused: true, clusterIP: "10.0.0.1" },
    own: fields("image", "policy"),
    others: fields("paused"),
    kept: { image: "a", policy: "Always" },
  },
  {
    name: "keeps a random value, also in a list that is replaced whole",
    asked: { token: "new", args: ["-p", "new"] },
    live: { token: "old", args: ["-p", "old"] },
    own: fields("token", "args"),
    varying: ["spec.token", "spec.args[1]"],
  },
  {
    name: "allows for what the server does to a value",
    asked: { cpu: 0.5, policy: "", hostPID: false, none: null, empty: [] },
    live: { cpu: "500m", policy: "Always" },
    own: fields("cpu", "policy"),
  },
  {
    name: "has the whole of a map that is replaced whole",
    asked: { selector: { app: "a" } },
    live: { selector: { app: "a", track: "blue" } },
    others: fields("selector"),
  },
  {
    name: "keeps the order of a list, and leaves out another's item",
    asked: { env: [A, B] },
    live: { env: [B, { name: "c", value: "3" }, A] },
    own: envOf("a", "b"),
    others: envOf("c"),
    kept: { env: [B, A] },
  },
  {
    name: "finds a port that names no protocol",
    asked: { ports: [{ port: 80 }] },
    live: { ports: [{ port: 80, protocol: "TCP", nodePort: 30000 }] },
    own: { "f:ports": port },
    kept: { ports: [{ port: 80, protocol: "TCP" }] },
  },
  {
    name: "has the chart's replicas",
    asked: { replicas: 2 },
    live: { replicas: 6 },
    own: fields("replicas"),
    kept: { replicas: 2 },
  },
  {
    name: "has no replicas if the chart has none",
    asked: {},
    live: { replicas: 6 },
    own: fields("replicas"),
    kept: {},
  },
  {
    name: "names an edit, and keeps a random value even if the edit is undone",
    asked: { image: "a", token: "new", paused: false },
    live: { image: "b", token: "old", paused: true },
    own: fields("token"),
    others: fields("image", "paused"),
    varying: ["spec.token"],
    differing: ["spec.image", "spec.paused"],
    accepted: { image: "a", token: "old", paused: false },
  },
  {
    name: "names an item that has left the chart, and one that is new",
    asked: { env: [B] },
    live: { env: [A] },
    own: envOf("a"),
    differing: ["spec.env", "spec.env[0]"],
    accepted: { env: [B] },
  },
  {
    name: "names a list that has grown",
    asked: { args: ["a"] },
    live: { args: ["a", "b"] },
    others: fields("args"),
    differing: ["spec.args"],
    accepted: { args: ["a"] },
  },
  {
    name: "names a field that the object lacks, even if it is random",
    asked: { claim: "new" },
    live: { emptyDir: {} },
    own: fields("emptyDir"),
    varying: ["spec.claim"],
    differing: ["spec.claim"],
    accepted: { claim: "new" },
  },
])("$name", ({ asked, live, own = {}, others = {}, varying = [], kept = live, differing = [], accepted }) => {
  const managedFields = [
    { manager: "multi-tenancy-operator", operation: "Update", fieldsV1: { "f:spec": own } },
    { manager: "kubectl-edit", operation: "Update", fieldsV1: { "f:spec": others } },
  ];
  const metadata = { name: "thing", uid: "uid", labels: { unmanaged: "x" }, managedFields };
  const object = deepFreeze({ ...head, metadata, spec: live, status: { phase: "Running" } });
  const bodyOf = (spec: object) => ({ ...head, metadata: { name: "thing" }, spec });
  const merge = (prefersChart: boolean) => mergeLive(deepFreeze(bodyOf(asked)), object, { varying, prefersChart });

  expect(merge(false)).toEqual({ body: bodyOf(kept), differing });
  if (accepted) expect(merge(true).body).toEqual(bodyOf(accepted));
});
