import { Type } from "@sinclair/typebox";
import { expect, it } from "vitest";
import { defineApi } from "../api/crd.ts";
import { statusSchema } from "../api/schema.ts";
import { Settings } from "../api/settings.ts";
import { create, patch, remove } from "../api/writes.ts";
import { conditionOf, notReady, ready, resolvedRefs } from "../kube/conditions.ts";
import { ConfigMap, namespacedKind } from "../kube/kinds.ts";
import { planRound } from "./round.ts";

const Banner = defineApi(namespacedKind("example.com/v1", "Banner", "banners"), {
  schema: Type.Object({ status: Type.Optional(statusSchema({})) }),
});
const page = { metadata: { namespace: "a", name: "page", uid: "p", resourceVersion: "1" } };
const [making, mending, deleting] = [
  create(ConfigMap, page),
  patch(ConfigMap, page, {}),
  remove(ConfigMap, page, "a test"),
];

it.each([
  { name: "a new root creates at once", mark: undefined, writes: [making], marks: true },
  { name: "a copy under another name creates at once", mark: "other/old", writes: [making], marks: true },
  { name: "a root that has its own mark needs no other", mark: "hello/new", writes: [making] },
  { name: "a restored root creates nothing", mark: "hello/old", writes: [mending, making], held: true },
  { name: "a restored root deletes nothing", mark: "hello/old", writes: [deleting], held: true },
  {
    name: "a restored root holds a patch that asks for that",
    mark: "hello/old",
    writes: [{ ...mending, waitsForRestore: true }],
    held: true,
  },
  { name: "a restored root takes its children back", mark: "hello/old", writes: [mending] },
  { name: "a restored root is its own once it is Ready", mark: "hello/old", writes: [], marks: true },
  { name: "so is one that has children and no `owns`", mark: "hello/old", writes: [], marks: true, hasChildren: true },
  { name: "an open-ended root goes on waiting once it is Ready", mark: "hello/old", writes: [], openEnded: true },
  { name: "a restored root waits only so long", mark: "hello/old", minute: 10, writes: [making], marks: true },
])("$name", async ({ mark, writes, openEnded, hasChildren, minute = 1, held = false, marks = false }) => {
  const conditions = [writes.length > 0 ? notReady("Progressing", "") : ready("")];
  const def = {
    kind: Banner,
    owns: hasChildren ? [] : [ConfigMap],
    hasChildren,
    observe: async () => ({}),
    plan: () => ({ writes, openEnded, status: { conditions: [...conditions, resolvedRefs([])] } }),
  };
  const metadata = { name: "hello", uid: "new", resourceVersion: "1", creationTimestamp: "2030-01-01T00:00:00Z" };
  const root = { metadata: { ...metadata, annotations: { "lull.dev/identity": mark } } };
  const now = () => new Date(Date.UTC(2030, 0, 1, 0, minute));

  const round = await planRound(def, root, { now, results: [], settings: new Settings({}) });

  expect(conditionOf(round, "ResolvedRefs").status).toBe("True");
  expect(round.writes).toEqual(held ? [] : writes);
  expect(conditionOf(round, "Ready").reason === "Restoring").toBe(held);
  // A root that still waits needs a pass at the end of its wait, which replaces its mark.
  expect(round.wakeAt !== undefined).toBe(mark === "hello/old" && !marks);
  expect(round.mark?.body).toEqual(
    marks ? { metadata: { annotations: { "lull.dev/identity": "hello/new" } } } : undefined,
  );
});
