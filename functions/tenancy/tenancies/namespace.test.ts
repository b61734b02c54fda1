import { expect, it } from "vitest";
import { appliedRecord, aRelease, aRoot } from "../testing/builders.ts";
import { planTenancy } from "./plan.ts";

const managedFields = [
  { manager: "lull-tenancy", fieldsV1: { "f:metadata": { "f:annotations": { "f:lull.dev/created-by": {} } } } },
];
const annotations = { "lull.dev/created-by": "root-uid" };
const made = (more = {}) => ({
  metadata: { name: "app", uid: "uid", resourceVersion: "2", annotations, managedFields, ...more },
});
const storedStatus = (more: object) => ({ storedStatus: { chartMessages: [], ...more } });
const givenUp = { wanted: false, givenUp: true };
const claimed = { annotations: { ...annotations, "lull.dev/environment-uid": "uid" } };
const missing = { state: "NamespaceMissing", owns: false };

it.each([
  { name: "is created", tenancy: {}, writes: ["create"] },
  { name: "is left as it is", tenancy: { namespace: made() }, owns: true },
  {
    name: "is made again if it was its own",
    tenancy: storedStatus({ ownsNamespace: true }),
    writes: ["create"],
    owns: true,
  },
  { name: "is not made again if it was another's", tenancy: storedStatus({ ownsNamespace: false }), ...missing },
  { name: "is not made again if an earlier lull saw it ready", tenancy: storedStatus({ ready: true }), ...missing },
  {
    name: "is not made again if a record shows it existed",
    tenancy: { releases: [aRelease(appliedRecord([]), [], { namespaceState: "missing" })] },
    ...missing,
  },
  {
    name: "is not created under createNamespace false",
    tenancy: { root: aRoot({ tenancies: [{ namespace: "app", createNamespace: false, charts: [] }] }) },
    state: "NamespaceMissing",
  },
  { name: "is not its own if it is a copy", tenancy: { namespace: made({ managedFields: [] }) }, owns: false },
  { name: "is not its own once it is claimed", tenancy: { namespace: made(claimed) }, owns: false },
  {
    name: "does not become its own as it goes",
    tenancy: { namespace: made({ deletionTimestamp: "now" }), ...storedStatus({ ownsNamespace: false }) },
    owns: false,
  },
  { name: "is deleted once given up", tenancy: { ...givenUp, namespace: made() }, writes: ["delete"], owns: true },
  { name: "stays if it is claimed", tenancy: { ...givenUp, namespace: made(claimed) } },
  { name: "stays if another Controller lists it", tenancy: { ...givenUp, namespace: made(), listedBy: "team/other" } },
  {
    name: "stays if KubeGems owns it",
    tenancy: {
      ...givenUp,
      namespace: made({ ownerReferences: [{ apiVersion: "gems.kubegems.io/v1beta1", kind: "Environment" }] }),
    },
  },
  {
    name: "stays if it holds orphans",
    tenancy: { ...givenUp, namespace: made(), ...storedStatus({ holdsOrphans: true }) },
  },
])("a namespace $name", ({ tenancy, writes = [], state, owns }) => {
  const listed = { root: aRoot(), task: { namespace: "app" }, wanted: true, errors: [], results: [], releases: [] };
  const plan = planTenancy({ ...listed, ...tenancy });

  expect([plan.writes.map(({ op }) => op), plan.entry?.state, plan.entry?.ownsNamespace]).toEqual([
    writes,
    state,
    owns,
  ]);
});
