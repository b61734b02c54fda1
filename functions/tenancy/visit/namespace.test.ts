import { expect, it } from "vitest";
import { appliedRecord, aRelease, aRoot } from "../testing/builders.ts";
import { planVisit } from "./plan.ts";

const managedFields = [
  { manager: "lull-tenancy", fieldsV1: { "f:metadata": { "f:annotations": { "f:lull.dev/created-by": {} } } } },
];
const annotations = { "lull.dev/created-by": "root-uid" };
const made = (more = {}) => ({
  metadata: { name: "app", uid: "uid", resourceVersion: "2", annotations, managedFields, ...more },
});
const said = (more: object) => ({ said: { chartMessages: [], ...more } });
const givenUp = { listed: false, givenUp: true };
const claimed = { annotations: { ...annotations, "lull.dev/environment-uid": "uid" } };
const missing = { state: "NamespaceMissing", owns: false };

it.each([
  { name: "is created", visit: {}, writes: ["create"] },
  { name: "is left as it is", visit: { namespace: made() }, owns: true },
  { name: "is made again if it was its own", visit: said({ ownsNamespace: true }), writes: ["create"], owns: true },
  { name: "is not made again if it was another's", visit: said({ ownsNamespace: false }), ...missing },
  { name: "is not made again if an earlier lull saw it ready", visit: said({ ready: true }), ...missing },
  {
    name: "is not made again if a record shows it existed",
    visit: { releases: [aRelease(appliedRecord([]))] },
    ...missing,
  },
  {
    name: "is not created under createNamespace false",
    visit: { root: aRoot({ tenancies: [{ namespace: "app", createNamespace: false, charts: [] }] }) },
    state: "NamespaceMissing",
  },
  { name: "is not its own if it is a copy", visit: { namespace: made({ managedFields: [] }) }, owns: false },
  { name: "is not its own once it is claimed", visit: { namespace: made(claimed) }, owns: false },
  {
    name: "does not become its own as it goes",
    visit: { namespace: made({ deletionTimestamp: "now" }), ...said({ ownsNamespace: false }) },
    owns: false,
  },
  { name: "is deleted once given up", visit: { ...givenUp, namespace: made() }, writes: ["delete"], owns: true },
  { name: "stays if it is claimed", visit: { ...givenUp, namespace: made(claimed) } },
  {
    name: "stays if KubeGems owns it",
    visit: {
      ...givenUp,
      namespace: made({ ownerReferences: [{ apiVersion: "gems.kubegems.io/v1beta1", kind: "Environment" }] }),
    },
  },
  { name: "stays if it holds orphans", visit: { ...givenUp, namespace: made(), ...said({ holdsOrphans: true }) } },
])("a namespace $name", ({ visit, writes = [], state, owns }) => {
  const listed = { root: aRoot(), stop: { namespace: "app" }, listed: true, faults: [], results: [], releases: [] };
  const plan = planVisit({ ...listed, ...visit });

  expect([plan.writes.map(({ op }) => op), plan.entry?.state, plan.entry?.ownsNamespace]).toEqual([
    writes,
    state,
    owns,
  ]);
});
