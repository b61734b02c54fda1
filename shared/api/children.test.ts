import { expect, it } from "vitest";
import { ConfigMap } from "../kube/kinds.ts";
import { controllerReference } from "../kube/owners.ts";
import { ensure } from "./children.ts";
import { create, patch } from "./writes.ts";

const anOwner = (uid: string) => ({
  apiVersion: "example.com/v1",
  kind: "Banner",
  metadata: { namespace: "web", name: "a", uid },
});
const owner = anOwner("1");
const ownerReferences = [controllerReference(owner)];
const wanted = { metadata: { labels: { app: "a" } }, data: { text: "hello" } };
const body = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace: "web", name: "a", labels: { app: "a" }, ownerReferences },
  data: { text: "hello" },
};
const aPage = (metadata = {}, text = "hello") => ({
  ...body,
  metadata: { ...body.metadata, resourceVersion: "7", ...metadata },
  data: { text },
});
const sets = (path: string, value: unknown) => [patch(ConfigMap, aPage(), [{ op: "add", path, value }])];

it.each([
  { name: "creates a missing child", writes: [create(ConfigMap, body)], reason: "Progressing" },
  { name: "writes nothing once settled", seen: aPage(), writes: [], reason: "Ready" },
  { name: "repairs the content", seen: aPage({}, "old"), writes: sets("/data", body.data), reason: "Progressing" },
  { name: "trusts `intact`", seen: aPage({}, "rewritten"), options: { intact: true }, writes: [], reason: "Ready" },
  {
    name: "restores a label beside another writer's",
    seen: aPage({ labels: { team: "b" } }),
    writes: sets("/metadata/labels/app", "a"),
    reason: "Progressing",
  },
  {
    name: "removes another writer's label with `exactLabels`",
    seen: aPage({ labels: { team: "b", app: "a" } }),
    options: { exactLabels: true },
    writes: [patch(ConfigMap, aPage(), [{ op: "remove", path: "/metadata/labels/team" }])],
    reason: "Progressing",
  },
  {
    name: "takes back an ownerless object that has its labels",
    seen: aPage({ ownerReferences: [] }),
    writes: sets("/metadata/ownerReferences", ownerReferences),
    reason: "Progressing",
  },
  {
    name: "leaves any other ownerless object alone",
    seen: aPage({ ownerReferences: [], labels: {} }),
    writes: [],
    reason: "Conflict",
  },
  {
    name: "leaves the child of an earlier owner of its name alone",
    seen: aPage({ ownerReferences: [controllerReference(anOwner("0"))] }),
    writes: [],
    reason: "Conflict",
  },
  {
    name: "takes an object over with `adopt`",
    seen: aPage({ ownerReferences: [controllerReference(anOwner("0"))] }),
    options: { adopt: true },
    writes: sets("/metadata/ownerReferences", ownerReferences),
    reason: "Progressing",
  },
])("$name", ({ seen, options, writes, reason }) => {
  const planned = ensure(owner, ConfigMap, wanted, seen, options);

  expect(planned.writes).toEqual(writes);
  expect(planned.status.conditions).toMatchObject([{ type: "Ready", reason }]);
});

it.each([
  { mark: "a/0", reason: "Progressing" },
  { mark: "a/1", reason: "Conflict" },
])("takes back a child with no labels only after a restore ($mark)", ({ mark, reason }) => {
  const marked = { ...owner, metadata: { ...owner.metadata, annotations: { "lull.dev/identity": mark } } };
  const planned = ensure(marked, ConfigMap, { data: body.data }, aPage({ ownerReferences: [] }));
  expect(planned.status.conditions).toMatchObject([{ reason }]);
});
