import { expect, it } from "vitest";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { ConfigMap, Deployment, Node, ResourceQuota, Secret, Service } from "../../../shared/kube/kinds.ts";
import { mergePatch } from "../../../shared/util/json.ts";
import { byWeight, netChangesOf } from "./net.ts";

const an = ({ apiVersion, kind }, content = {}) =>
  mergePatch({ apiVersion, kind, metadata: { name: "a", uid: "1" } }, content);
const entry = (kind, before, after, more = {}) => ({ kind, at: { name: "a" }, by: ["Root/r"], before, after, ...more });
const changed = (kind, from, patch, more?) =>
  netChangesOf(entry(kind, an(kind, from), mergePatch(an(kind, from), patch), more));

const labels = (labels) => ({ metadata: { labels } });
const hard = (hard) => ({ spec: { hard } });
const image = (image) => ({ spec: { template: { spec: { containers: [{ image }] } } } });

it.each([
  ["a new image", Deployment, image("a"), image("b"), { restarts: true }],
  ["more replicas", Deployment, { spec: { replicas: 2 } }, { spec: { replicas: 10 } }, {}],
  ["fewer replicas", Deployment, { spec: { replicas: 10 } }, { spec: { replicas: 2 } }, { losses: ["/spec/replicas"] }],
  ["the last label going", Node, labels({ a: "b" }), labels(null), { losses: ["/metadata/labels/a"] }],
  [
    "a taint going",
    Node,
    { spec: { taints: [{ key: "a" }] } },
    { spec: { taints: null } },
    { losses: ["/spec/taints"] },
  ],
  ["a cordon", Node, { spec: {} }, { spec: { unschedulable: true } }, { losses: ["/spec/unschedulable"] }],
  ["the end of a cordon", Node, { spec: { unschedulable: true } }, { spec: { unschedulable: null } }, {}],
  ["a port going", Service, { spec: { ports: [1, 2] } }, { spec: { ports: [1] } }, { losses: ["/spec/ports/1"] }],
  ["a lower quota", ResourceQuota, hard({ cpu: "1" }), hard({ cpu: "900m" }), { losses: ["/spec/hard/cpu"] }],
  ["a higher quota", ResourceQuota, hard({ cpu: "900m" }), hard({ cpu: "1" }), {}],
  ["a new limit", ResourceQuota, hard({}), hard({ gpu: "0" }), { losses: ["/spec/hard/gpu"] }],
  ["a limit going", ResourceQuota, hard({ gpu: "1" }), hard({ gpu: null }), {}],
  ["a label on a Node", Node, {}, labels({ a: "b" }), {}],
  ["a label on a root", NodeUnit, {}, labels({ a: "b" }), { marksOnly: true }],
  ["lull's annotation", Node, {}, { metadata: { annotations: { "lull.dev/a": "b" } } }, { marksOnly: true }],
  ["an annotation that only looks like lull's", Node, {}, { metadata: { annotations: { "notlull.dev/a": "b" } } }, {}],
  [
    "an owner going",
    Node,
    { metadata: { ownerReferences: [{}] } },
    { metadata: { ownerReferences: null } },
    { marksOnly: true },
  ],
  ["a root's status", NodeUnit, {}, { status: { readyRate: "1/1" } }, { marksOnly: true }],
])("judges %s", (_name, kind, from, patch, verdict) => {
  const [{ effect, restarts, losses, marksOnly }] = changed(kind, from, patch);
  expect({ effect, restarts, losses, marksOnly }).toEqual({ effect: "change", ...verdict });
});

it.each([
  ["another controller's status", changed(Deployment, {}, { status: { replicas: 1 } })],
  ["a change that was undone", changed(ConfigMap, {}, { metadata: { resourceVersion: "3" } })],
  ["an object that came and went", netChangesOf(entry(ConfigMap, undefined, undefined, { deletion: { reason: "r" } }))],
])("shows nothing for %s", (_name, changes) => {
  expect(changes).toEqual([]);
});

it("shows a replaced object as a delete and a create", () => {
  const changes = netChangesOf(entry(ConfigMap, an(ConfigMap), an(ConfigMap), { deletion: { reason: "r" } }));
  expect(changes).toMatchObject([{ effect: "delete", reason: "r" }, { effect: "create" }]);
});

it("shows nothing of a Secret, or of what is withheld", () => {
  const data = { data: { password: "hunter2" } };
  const changes = [
    ...changed(Secret, {}, data),
    ...changed(ConfigMap, {}, data, { withheld: true }),
    ...netChangesOf(entry(Secret, undefined, an(Secret, data))),
  ];
  expect(changes.map(({ withheld }) => withheld)).toEqual([true, true, true]);
  expect(JSON.stringify(changes)).not.toContain("hunter2");
});

it("sorts what does harm first", () => {
  const sorted = [
    { name: "f", effect: "delete" },
    { name: "e", effect: "change", restarts: true },
    { name: "d", effect: "change", losses: ["/a"] },
    { name: "c", effect: "change" },
    { name: "b", effect: "create" },
    { name: "a", effect: "change", marksOnly: true },
  ];
  expect(sorted.toReversed().sort(byWeight)).toEqual(sorted);
});
