import { expect, it } from "vitest";
import { Deployment } from "../kube/kinds.ts";
import { isAsPlanned } from "../reconcile/root-checks.ts";
import { asRoot, asSent, asStored, isRoot, labelled, STATUS_ANNOTATION } from "./labelled.ts";
import { setStatus } from "./writes.ts";

const kind = labelled(Deployment, { matchLabels: { mine: "true" } });
const def = { kind, finalizer: { name: "example.com/held" } };
const status = { conditions: [{ type: "Ready", status: "True" }] };
const noted = (value: unknown) => ({ annotations: { [STATUS_ANNOTATION]: JSON.stringify(value) } });
const anObject = (metadata = {}, spec = { replicas: 1 }) => ({
  ...{ apiVersion: "apps/v1", kind: "Deployment", spec, status: { replicas: 7 } },
  metadata: { namespace: "shop", name: "web", uid: "u1", resourceVersion: "5", generation: 3, ...metadata },
});

it("keeps lull's status in an annotation, and shows the function Kubernetes' own", () => {
  const root = asRoot(kind, anObject());
  const write = asSent(setStatus(kind, root, status), root);
  expect(write).toMatchObject({ op: "patch", resourceVersion: "5" });

  const again = asRoot(kind, anObject({ ...write.body.metadata, generation: 4 }));
  expect(again.status).toEqual(status);
  expect(asStored(again)).toEqual(anObject({ annotations: {}, generation: 4 }));
  expect(isAsPlanned(root, again)).toBe(true);
  expect(isAsPlanned(root, asRoot(kind, anObject({}, { replicas: 2 })))).toBe(false);
});

it.each([
  { name: "is no JSON", annotations: { [STATUS_ANNOTATION]: "{" } },
  { name: "was copied from another object", ...noted({ ...status, uid: "u2" }) },
  { name: "has a condition that is no object", ...noted({ uid: "u1", conditions: [null] }) },
  { name: "has a message that is no text", ...noted({ uid: "u1", conditions: [{ type: "Ready", message: {} }] }) },
  { name: "has fights that are no list", ...noted({ ...status, uid: "u1", contested: "all" }) },
])("ignores an annotation that $name", ({ annotations }) => {
  expect(asRoot(kind, anObject({ annotations })).status).toBeUndefined();
  expect(isRoot(def, anObject({ annotations }))).toBe(false);
});

it.each([
  { name: "has the labels", metadata: { labels: { mine: "true" } }, is: true },
  { name: "has lost them, and has the finalizer", metadata: { finalizers: ["example.com/held"] }, is: true },
  { name: "has lost them, and has a status", metadata: noted({ ...status, uid: "u1" }), is: true },
  {
    name: "has only others' marks",
    metadata: { labels: { mine: "no" }, finalizers: ["example.com/other"] },
    is: false,
  },
])("knows whether an object that $name is a root", ({ metadata, is }) => {
  expect(isRoot(def, anObject(metadata))).toBe(is);
});
