import { expect, it } from "vitest";
import { fixed } from "../api.ts";
import { PING_EVENT, RECONCILE_EVENT } from "../install.ts";
import { Deployment, Node, Secret } from "../kube/kinds.ts";
import { hintOf } from "./hints.ts";
import { NotMine } from "./keys.ts";

const fn = {
  name: "mine",
  roots: [{ kind: Deployment }, { kind: fixed("hosts") }],
  members: [{ kinds: [Secret, Node] }],
};
const UPDATE = "dev.knative.apiserver.ref.update";
const web = { kind: "Deployment", namespace: "a", name: "web" };
const db = { kind: "Secret", namespace: "a", name: "db" };
const hintFor = ({ type = UPDATE, attributes = {}, data }) => hintOf({ id: "1", type, attributes, data }, fn);

it.each([
  { name: "the extensions before the body", attributes: db, data: web, hint: { type: "changed", key: db } },
  { name: "a reference alone", data: { ...db, apiVersion: "v1" }, hint: { type: "changed", key: db } },
  {
    name: "a whole object",
    type: "dev.knative.apiserver.resource.delete",
    data: { kind: "Secret", metadata: { namespace: "a", name: "db" }, data: { name: "other" } },
    hint: { type: "changed", key: db },
  },
  {
    name: "a cluster-scoped object",
    attributes: { kind: "Node", namespace: "", name: "n" },
    hint: { type: "changed", key: { kind: "Node", name: "n" } },
  },
  {
    name: "a source's pod, though Pods are no members",
    attributes: { kind: "Pod", namespace: "lull-system", name: "apiserversource-namespaced-1" },
    hint: { type: "source-restart" },
  },
  { name: "a bare ping", type: PING_EVENT, hint: { type: "sweep" } },
  {
    name: "a sweep",
    type: PING_EVENT,
    attributes: { lullfunction: "mine" },
    data: { sweep: true },
    hint: { type: "sweep" },
  },
  {
    name: "an alarm",
    type: PING_EVENT,
    data: web,
    hint: { type: "alarm", jobs: [{ key: web, causes: ["all"], alarm: true }] },
  },
  {
    name: "keys with and without causes",
    type: RECONCILE_EVENT,
    data: { keys: [{ ...web, causes: [db, "resume"], alarm: true }, { kind: "hosts" }] },
    hint: {
      type: "reconcile",
      jobs: [
        { key: web, causes: [db, "resume"], alarm: true },
        { key: { kind: "hosts", name: "hosts" }, causes: ["all"], alarm: false },
      ],
    },
  },
])("reads $name", ({ hint, ...event }) => {
  expect(hintFor(event)).toEqual(hint);
});

it.each([
  { cause: 'the event is for "other"', attributes: { ...db, lullfunction: "other" } },
  { cause: 'unknown event type "greeting"', type: "greeting" },
  { cause: 'unknown kind "Pod"', attributes: { kind: "Pod", namespace: "a", name: "apiserversource-1" } },
  { cause: 'unknown kind "example.com/v1 Secret"', attributes: { ...db, apiversion: "example.com/v1" } },
  { cause: "expected Deployment, hosts", type: RECONCILE_EVENT, data: { keys: [db] } },
])("knows what is not for it: $cause", ({ cause, ...event }) => {
  expect(() => hintFor(event)).toThrow(NotMine);
  expect(() => hintFor(event)).toThrow(cause);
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
  expect(() => hintFor(event)).toThrow(expect.objectContaining({ status, message: expect.stringContaining(cause) }));
  expect(() => hintFor(event)).not.toThrow(NotMine);
});
