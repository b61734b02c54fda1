import { patch } from "lull";
import { ConfigMap, controllerReference } from "lull/kinds";
import { stored, testPlan } from "lull/testing";
import { Banner } from "./api.ts";
import { plan } from "./plan.ts";

const metadata = { name: "welcome" };
const root = stored(Banner, { metadata, spec: { text: "hello" } });
const aPage = (text: string) =>
  stored(ConfigMap, { metadata: { ...metadata, ownerReferences: [controllerReference(root)] }, data: { text } });
const showAt = "2030-01-02T09:00:00Z";

testPlan(plan, [
  {
    name: "creates the page",
    observed: { root },
    writes: ["create ConfigMap/default/welcome"],
    reason: "Progressing",
  },
  {
    name: "corrects a page that drifted",
    observed: { root, page: aPage("old") },
    writes: [patch(ConfigMap, aPage("old"), [{ op: "add", path: "/data", value: { text: "hello" } }])],
    reason: "Progressing",
  },
  {
    name: "leaves a stranger's page alone",
    observed: { root, page: stored(ConfigMap, { metadata }) },
    writes: [],
    reason: "Conflict",
  },
  {
    name: "sleeps until its time",
    observed: { root: stored(Banner, { metadata, spec: { text: "hello", showAt } }) },
    writes: [],
    reason: "Scheduled",
    wakeAt: new Date(showAt),
  },
  { name: "writes nothing once settled", observed: { root, page: aPage("hello") }, writes: [], reason: "Ready" },
]);
