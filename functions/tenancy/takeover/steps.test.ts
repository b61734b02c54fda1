import { ConfigMap, Deployment, Job, Secret } from "lull/kinds";
import { expect, it } from "vitest";
import { planRelease } from "../release/plan.ts";
import { anItem, applied, appliedRecord, aRelease, aRoot, firstRecord, unannotated } from "../testing/builders.ts";

const SAVE = "patch record";
const OPERATOR = { manager: "multi-tenancy-operator", operation: "Update" };
const page = anItem("page", ConfigMap, {}, { data: { text: "hello" } });
const other = anItem("other");
const job = anItem("job", Job);
const hook = anItem("hook", ConfigMap, { "helm.sh/hook": "pre-install,post-install" });
const root = aRoot();
const accepting = { root: { ...root, metadata: { ...root.metadata, annotations: { "lull.dev/takeover": "accept" } } } };

const operators = (item, more = {}, fieldsV1: object = { "f:data": { "f:text": {} } }) => ({
  ...unannotated(item, { managedFields: [{ ...OPERATOR, fieldsV1 }] }),
  ...more,
});
const edited = operators(page, { data: { text: "edited" } });
const shared = applied(page, { metadata: { managedFields: [...applied(page).metadata.managedFields, OPERATOR] } });
const taken = (more = {}) => appliedRecord([page], { fromOperator: { changed: [] }, ...more });
const handedOver = { ...edited, metadata: { ...edited.metadata, managedFields: applied(page).metadata.managedFields } };
const planOf = (record, live, more = {}) => planRelease(aRelease(record, live, more));

it.each([
  ["applies, and runs no hook or Job", firstRecord([page, job, hook]), [operators(page)], {}, [SAVE, "apply page"]],
  ["then drops the operator's manager", taken(), [shared], {}, [SAVE, "patch page"]],
  ["writes nothing once settled", taken(), [applied(page)], {}, []],
  [
    "creates what was accepted",
    firstRecord([page, other]),
    [operators(page)],
    accepting,
    [SAVE, "apply page", "apply other"],
  ],
  [
    "takes the operator's fields before an accepted change",
    firstRecord([page]),
    [edited],
    accepting,
    [SAVE, "patch page"],
  ],
  [
    "makes that change after a crash",
    taken({ fromOperator: { changed: ["ConfigMap/page"] }, hashes: {} }),
    [handedOver],
    {},
    [SAVE, "apply page"],
  ],
  [
    "leaves the objects if a held entry goes",
    firstRecord([page], { operation: "delete" }),
    [edited],
    { wanted: undefined },
    ["delete record"],
  ],
])("%s", (_, record, live, more, writes) => {
  expect(planOf(record, live, more).writes.map(({ op, at }) => `${op} ${at.name}`)).toEqual(writes);
});

it.each([
  ["an edit would be undone", [page], [edited], "TakeoverHeld", "lull would change data.text of ConfigMap page:"],
  [
    "an object would be created",
    [page, other],
    [operators(page)],
    "TakeoverHeld",
    "lull would create ConfigMap other:",
  ],
  ["an object is a stranger's", [page, other], [edited, unannotated(other)], "Conflict", "ConfigMap other exists"],
])("writes to no object if %s", (_, items, live, state, message) => {
  const plan = planOf(firstRecord(items), live);
  expect(plan).toMatchObject({ state, message: expect.stringContaining(message) });
  expect(plan.message).not.toContain("edited");
  expect(plan.writes.filter(({ at }) => at.name !== "record")).toEqual([]);
});

it("keeps a random value, a scale and a rotated password", () => {
  const web = anItem("web", Deployment, {}, { spec: { replicas: 1, paused: true } });
  const key = anItem("key", Secret, {}, { data: { text: "b2xk" } });
  const live = [
    edited,
    operators(web, { spec: { replicas: 5, paused: true } }, { "f:spec": { "f:replicas": {}, "f:paused": {} } }),
    operators(key, { data: { text: "bmV3" } }),
  ];
  const [, ...applies] = planOf(firstRecord([{ ...page, varying: ["data.text"] }, web, key]), live).writes;
  expect(applies.map(({ body }) => body.spec ?? body.data)).toEqual([
    { text: "edited" },
    { paused: true },
    { text: "bmV3" },
  ]);
});

it("does not take the operator's claim to replicas, so that an accepted change keeps the scale", () => {
  const web = anItem("web", Deployment, {}, { spec: { replicas: 1, paused: true } });
  const live = operators(web, { spec: { replicas: 5 } }, { "f:spec": { "f:replicas": {}, "f:strategy": {} } });
  expect(planOf(firstRecord([web]), [live], accepting).writes[1].body.metadata.managedFields).toEqual([
    { manager: "lull-tenancy", operation: "Apply", fieldsV1: { "f:spec": { "f:strategy": {} } } },
  ]);
});
