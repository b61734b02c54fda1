import { Type } from "@sinclair/typebox";
import { expect, it } from "vitest";
import { ConfigMap, Node, namespacedKind, Pod } from "../kube/kinds.ts";
import { defineApi, singleton } from "./crd.ts";
import { defineFunction } from "./define.ts";
import { labelled } from "./labelled.ts";
import { statusSchema } from "./schema.ts";
import { interestsOf } from "./watches.ts";

const kind = namespacedKind("example.com/v1", "Banner", "banners");
const Banner = defineApi(kind, { schema: Type.Object({ status: statusSchema({}) }) });
const Gateway = namespacedKind("example.com/v1", "Gateway", "gateways");
const plan = () => ({ writes: [] });
const aRoot = (fields = {}) => ({ kind: Banner, observe: async () => ({}), plan, ...fields });
const toRoots = () => [];

it.each([
  { mistake: 'name: "Banners!" is not a DNS label', name: "Banners!" },
  { mistake: "it has no root", roots: [] },
  { mistake: "it has two roots of the kind Banner", roots: [aRoot(), aRoot()] },
  { mistake: "root Pod: its kind must come from defineApi, labelled or singleton", root: { kind: Pod } },
  { mistake: "its schema has no status", root: { kind: defineApi(kind, { schema: Type.Object({}) }) } },
  { mistake: "a singleton is not stored", root: { kind: singleton("hosts"), owns: [Pod] } },
  { mistake: "a finalizer needs both a name and a plan", root: { finalizer: { name: "example.com/a" } } },
  { mistake: "a finalizer needs both a name and a plan", root: { finalizer: { plan } } },
  { mistake: "finalizer.afterGone needs finalizer.plan", root: { finalizer: { afterGone: true } } },
  { mistake: "Knative cannot watch Gateway: it would ask for gatewaies", root: { owns: [Gateway] } },
  { mistake: "Knative cannot watch Gateway", root: { watches: [{ kind: [Pod, Gateway], toRoots }] } },
  { mistake: "cannot own the cluster-scoped kind Node", root: { owns: [Node] } },
  { mistake: "a canary would get no answer", root: { kind: { ...Banner, ...Gateway }, canary: {} } },
  { mistake: "a part of the install has that name", name: "source" },
  { mistake: "has at most 40 characters", name: "a".repeat(41) },
  { mistake: "roots[0] has no kind", root: { kind: "Banner" } },
  { mistake: "root Banner: it has no observe", root: { observe: undefined } },
  { mistake: "owns or watches has something that is no kind", root: { owns: [undefined] } },
  { mistake: "one of its watches has no toRoots", root: { watches: [{ kind: Pod }] } },
  { mistake: "its apiVersion must be like example.com/v1", root: { kind: { ...Banner, apiVersion: "v1" } } },
  { mistake: "its plural must be a DNS label", root: { kind: { ...Banner, plural: "Banners" } } },
  { mistake: "the function's own, so it cannot be labelled", root: { kind: labelled(Banner, {}) } },
  { mistake: "its kind is labelled, so it cannot have canary", root: { kind: labelled(Pod, {}), canary: {} } },
  { mistake: '"a b" is not a label key', root: { kind: labelled(Pod, { matchLabels: { "a b": "c" } }) } },
  { mistake: "a finalizer's name must be like", root: { kind: labelled(Pod, {}), finalizer: { name: "mine", plan } } },
])("refuses a declaration: $mistake", ({ mistake, name = "banner", root, roots = [aRoot(root)] }) => {
  expect(() => defineFunction({ name, roots })).toThrow(mistake);
});

it.each([
  { name: "its children, in its namespace", root: { owns: [ConfigMap] }, needs: ["ConfigMap web"] },
  {
    name: "only what a watch of its children asks for",
    root: { owns: [ConfigMap], watches: [{ kind: ConfigMap, when: () => ["a", "b"], toRoots }] },
    needs: ["ConfigMap a", "ConfigMap b"],
  },
  { name: "nothing while a watch is off", root: { watches: [{ kind: Pod, when: () => false, toRoots }] }, needs: [] },
  { name: "nothing of a root kind, which always arrives", root: { watches: [{ kind: Banner, toRoots }] }, needs: [] },
])("derives that a root needs $name", async ({ root, needs }) => {
  const [def] = defineFunction({ name: "banner", roots: [aRoot(root)] }).roots;
  const interests = await interestsOf(def, { metadata: { namespace: "web", name: "a" } }, {});
  expect(interests.map(({ kind, namespace }) => `${kind.kind} ${namespace}`)).toEqual(needs);
});
