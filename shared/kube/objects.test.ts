import { expect, it } from "vitest";
import { metadataOf, namespacedKind, Service } from "./kinds.ts";
import { keyFor, keyId, keyOf, sameKind, uniqueKeys } from "./objects.ts";

const KnativeService = namespacedKind("serving.knative.dev/v1", "Service", "services");
const at = { namespace: "web", name: "shop" };

it.each([
  { name: "its metadata", other: metadataOf(Service), same: true },
  { name: "its key", other: keyFor(Service, at), same: true },
  { name: "another version", other: { ...Service, apiVersion: "v2" }, same: true },
  { name: "its namesake in another group", other: KnativeService, same: false },
])("compares a kind with $name", ({ other, same }) => {
  expect(sameKind(Service, other)).toBe(same);
});

it("keeps a custom kind's CRD in its metadata", () => {
  expect(metadataOf({ ...KnativeService, crd: "it" })).toMatchObject({ crd: "it", metadataOnly: true });
});

it("gives namesakes in two groups two keys", () => {
  expect(uniqueKeys([keyFor(Service, at), keyFor(KnativeService, at), keyFor(Service, at)])).toHaveLength(2);
  expect(keyId(keyOf({ ...KnativeService, metadata: at }))).toBe(keyId(keyFor(KnativeService, at)));
});
