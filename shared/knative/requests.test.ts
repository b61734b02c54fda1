import { expect, it } from "vitest";
import { singleton } from "../api/crd.ts";
import { PING_EVENT, RECONCILE_EVENT } from "../api/install.ts";
import { Deployment, Node, Secret } from "../kube/kinds.ts";
import { NotMine } from "./keys.ts";
import { requestOf } from "./requests.ts";

const fn = {
  name: "mine",
  roots: [{ kind: Deployment, watches: [{ kind: [Secret, Node] }] }, { kind: singleton("hosts") }],
};
const UPDATE = "dev.knative.apiserver.ref.update";
const web = { kind: "Deployment", namespace: "a", name: "web" };
const db = { kind: "Secret", namespace: "a", name: "db" };
const [webKey, dbKey] = [
  { ...web, group: "apps" },
  { ...db, group: "" },
];
const requestFor = ({ type = UPDATE, attributes = {}, data }) => requestOf({ id: "1", type, attributes, data }, fn);

it.each([
  { name: "the extensions before the body", attributes: db, data: web, request: { type: "changed", key: dbKey } },
  { name: "a reference alone", data: { ...db, apiVersion: "v1" }, request: { type: "changed", key: dbKey } },
  {
    name: "a whole object",
    type: "dev.knative.apiserver.resource.delete",
    data: { kind: "Secret", metadata: { namespace: "a", name: "db" }, data: { name: "other" } },
    request: { type: "changed", key: dbKey },
  },
  {
    name: "a cluster-scoped object",
    attributes: { kind: "Node", namespace: "", name: "n" },
    request: { type: "changed", key: { group: "", kind: "Node", name: "n" } },
  },
  {
    name: "a source's pod, though Pods are not watched",
    attributes: { kind: "Pod", namespace: "lull-system", name: "apiserversource-namespaced-1" },
    request: { type: "source-restart" },
  },
  { name: "a bare ping", type: PING_EVENT, request: { type: "sweep" } },
  {
    name: "a sweep",
    type: PING_EVENT,
    attributes: { lullfunction: "mine" },
    data: { sweep: true },
    request: { type: "sweep" },
  },
  {
    name: "an alarm",
    type: PING_EVENT,
    data: web,
    request: { type: "alarm", items: [{ key: webKey, causes: ["all"], alarm: true }] },
  },
  {
    name: "keys with and without causes",
    type: RECONCILE_EVENT,
    data: { keys: [{ ...web, causes: [db, "resume"], alarm: true }, { kind: "hosts" }] },
    request: {
      type: "reconcile",
      items: [
        { key: webKey, causes: [dbKey, "resume"], alarm: true },
        { key: { group: "lull.dev", kind: "hosts", name: "hosts" }, causes: ["all"], alarm: false },
      ],
    },
  },
])("reads $name", ({ request, ...event }) => {
  expect(requestFor(event)).toEqual(request);
});

it.each([
  { cause: 'the event is for "other"', attributes: { ...db, lullfunction: "other" } },
  { cause: 'unknown event type "greeting"', type: "greeting" },
  { cause: 'unknown kind "Pod"', attributes: { kind: "Pod", namespace: "a", name: "apiserversource-1" } },
  { cause: 'unknown kind "example.com/v1 Secret"', attributes: { ...db, apiversion: "example.com/v1" } },
  { cause: 'unknown kind "Deployment"', type: RECONCILE_EVENT, data: { keys: [{ ...web, group: "example.com" }] } },
  { cause: "expected Deployment, hosts", type: RECONCILE_EVENT, data: { keys: [db] } },
])("knows what is not for it: $cause", ({ cause, ...event }) => {
  expect(() => requestFor(event)).toThrow(NotMine);
  expect(() => requestFor(event)).toThrow(cause);
});

it.each([
  { cause: "the object's kind is missing", data: null },
  { cause: "the Secret's name is missing", data: { ...db, name: 7 } },
  { cause: "the Secret's namespace is missing", data: { ...db, namespace: "" } },
  { cause: '"A" is not a valid namespace', data: { ...db, namespace: "A" } },
  { cause: "Node is cluster-scoped", data: { ...db, kind: "Node" } },
  ...[".", "..", "a/b", "a%2Fb", "a\nb", "\uD800", "x".repeat(254)].map((name) => ({
    cause: "is not a valid name",
    data: { ...db, name },
  })),
  { cause: 'needs a list "keys"', type: RECONCILE_EVENT, data: { keys: "all" } },
  { cause: "the object's kind is missing", type: RECONCILE_EVENT, data: { keys: [null] } },
  { cause: "at most 1000 keys", type: RECONCILE_EVENT, data: { keys: Array(1001).fill(web) }, status: 413 },
])("refuses from anyone: $cause", ({ cause, status = 400, ...event }) => {
  expect(() => requestFor(event)).toThrow(expect.objectContaining({ status, message: expect.stringContaining(cause) }));
  expect(() => requestFor(event)).not.toThrow(NotMine);
});
