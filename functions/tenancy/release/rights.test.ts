import type { ObserveContext } from "lull";
import { ClusterRole, ConfigMap, Deployment, Namespace } from "lull/kinds";
import { expect, it } from "vitest";
import { anItem, aRoot } from "../testing/builders.ts";
import { missingRights, withMissingRights } from "./rights.ts";

const refs = [ConfigMap, Deployment, ClusterRole, Namespace].map((kind) => anItem("a", kind));

it.each([
  ["nothing", () => true, undefined],
  [
    "whole kinds",
    ({ group }) => group === "",
    "the applier lacks get, create, patch, delete on ClusterRole, Deployment; list on ReplicaSet",
  ],
  [
    "all outside the tenancy",
    ({ namespace }) => namespace === "app",
    "the applier lacks get, create, patch, delete on ClusterRole, ConfigMap in away; get, create, patch on Namespace",
  ],
])("names what an applier lacks: %s", async (_, allows, message) => {
  const ctx = {
    once: (_name, make) => make(),
    dryRun: async ({ body }) => ({
      outcome: "done",
      object: { status: { allowed: allows(body.spec.resourceAttributes) } },
    }),
  } as ObserveContext;
  const away = { ...anItem("b"), namespace: "away" };
  expect(await missingRights([...refs, away], "app", aRoot(), ctx)).toBe(message);
});

it.each([
  ['User "a" cannot get resource "pods"', 'all. User "a" cannot get resource "pods"'],
  ["exceeded quota", "exceeded quota"],
])("adds them only to a denial by RBAC: %s", (message, whole) => {
  expect(withMissingRights({ state: "Forbidden", message }, "all").message).toBe(whole);
});
