import { ConfigMap, Deployment, Job, Secret } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { planRelease } from "../release/plan.ts";
import { anItem, applied, appliedRecord, aRelease, aRoot, firstRecord, unannotated } from "../testing/builders.ts";

const MARKS = { "meta.helm.sh/release-name": "app", "meta.helm.sh/release-namespace": "app" };
const SAVE = "patch record";
const page = anItem("page", ConfigMap, {}, { data: { text: "hello" } });
const job = anItem("job", Job);
const hook = anItem("hook", ConfigMap, { "helm.sh/hook": "pre-install,pre-upgrade,post-install" });
const fromHelm = { uid: "helm-2" };
const root = aRoot({ tenancies: [], adoptExisting: true });
const accepting = { ...root, metadata: { ...root.metadata, annotations: { "lull.dev/takeover": "accept" } } };

const aSecret = (version: number, status = "superseded") => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace: "app", name: `v${version}`, uid: `helm-${version}`, resourceVersion: "1", labels: { status } },
});
const history = [aSecret(1), aSecret(2, "deployed")];
const helms = (item, more = {}) => ({ ...unannotated(item, { annotations: MARKS }), ...more });
const imported = (items) => firstRecord(items, { operation: undefined, fromHelm });
const adopted = (more = {}) => appliedRecord([page], { fromHelm, ...more });
const planOf = (record, live, more = {}) =>
  planRelease(aRelease(record, live, { root, helm: { history, holders: [] }, ...more }));
const progressOf = ({ body }) => JSON.parse(atob(body.data.progress));

function sharedWith(entry: object) {
  const { metadata, ...rest } = applied(page);
  const annotations = { ...metadata.annotations, ...MARKS };
  return { ...rest, metadata: { ...metadata, annotations, managedFields: [...metadata.managedFields, entry] } };
}

const having = (...secrets: object[]) => ({ helm: { history: secrets, holders: [] } });
const refusedApply = {
  outcome: "refused",
  code: 422,
  message: "no",
  write: { op: "apply", kind: ConfigMap, at: { name: "page" }, body: applied(page) },
};
const edited = helms(page, { data: { text: "edited" } });

describe("adopting from Helm", () => {
  it.each([
    ["applies, and runs no hook or finished Job", imported([page, job, hook]), [helms(page)], {}, [SAVE, "apply page"]],
    ["drops Helm's manager first", adopted(), [sharedWith({ manager: "helm" })], {}, [SAVE, "patch page"]],
    [
      "then deletes Helm's records, the last one last",
      adopted(),
      [applied(page)],
      {},
      [SAVE, "delete v1", "delete v2"],
    ],
    ["goes on after a crash between those", adopted(), [applied(page)], having(history[1]), [SAVE, "delete v2"]],
    ["undoes an edit if that is accepted", imported([page]), [edited], { root: accepting }, [SAVE, "apply page"]],
    ["leaves the objects if the entry goes", adopted(), [applied(page)], { wanted: undefined }, ["delete record"]],
  ])("%s", (_, record, live, more, writes) => {
    expect(planOf(record, live, more).writes.map(({ op, at }) => `${op} ${at.name}`)).toEqual(writes);
  });

  it.each([
    ["an edit would be undone", imported([page]), [edited], {}, "TakeoverHeld", "another data.text"],
    ["helm has upgraded", adopted(), [applied(page)], having(...history, aSecret(3)), "Conflict", "has changed"],
    ["helm is uninstalling", adopted(), [applied(page)], having(aSecret(2, "uninstalling")), "Conflict", "has changed"],
    ["helm has uninstalled", imported([page]), [], having(), "Conflict", "has changed"],
    ["Helm's record is outdated", imported([page]), [applied(page)], {}, "Conflict", "outdated"],
    ["an object is refused", adopted({ hashes: {} }), [helms(page)], { results: [refusedApply] }, "ApplyFailed", "no"],
    [
      "the record is no copy of Helm's",
      firstRecord([page]),
      [helms(page)],
      { helm: { history: [], holders: ["app/app"] } },
      "Conflict",
      "the Helm release app/app",
    ],
  ])("writes to no object or record of Helm's if %s", (_, record, live, more, state, message) => {
    const plan = planOf(record, live, more);
    expect(plan).toMatchObject({ state, message: expect.stringContaining(message) });
    expect(plan.writes.filter(({ at }) => at.name !== "record")).toEqual([]);
  });

  it.each([
    { manager: "helm", operation: "Update" },
    { manager: "helm", operation: "Apply" },
    { manager: "helm3", fieldsV1: { "f:metadata": { "f:annotations": { "f:meta.helm.sh/release-name": {} } } } },
  ])("drops the manager $manager ($operation) with Helm's marks", (entry) => {
    expect(planOf(adopted(), [sharedWith(entry)]).writes[1].body.metadata).toEqual({
      managedFields: applied(page).metadata.managedFields,
      annotations: { "meta.helm.sh/release-name": null, "meta.helm.sh/release-namespace": null },
    });
  });

  it("keeps a scale and a rotated password", () => {
    const web = anItem("web", Deployment, {}, { spec: { replicas: 1, paused: true } });
    const key = anItem("key", Secret, {}, { data: { password: "b2xk" } });
    const live = [helms(web, { spec: { replicas: 5, paused: true } }), helms(key, { data: { password: "bmV3" } })];
    const [, ...applies] = planOf(imported([web, key]), live).writes;
    expect(applies.map(({ body }) => body.spec ?? body.data)).toEqual([{ paused: true }, { password: "bmV3" }]);
  });

  it.each([
    [undefined, "digest"],
    [true, ""],
  ])("ends once Helm's records are gone (differs: %s)", (differs, digest) => {
    const { writes } = planOf(adopted({ fromHelm: { ...fromHelm, differs } }), [applied(page)], having());
    expect(writes.map(progressOf)).toEqual([expect.not.objectContaining({ fromHelm: expect.anything() })]);
    expect(progressOf(writes[0]).digest).toBe(digest);
  });
});
