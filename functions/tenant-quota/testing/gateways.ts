import { whyNotRolledOut } from "lull/kinds";
import { deepFreeze } from "../../../test/support/data.ts";
import { plan } from "../gateway/plan.ts";
import { CLASS_LABEL, GATEWAY_NAMESPACE, PLUGINS_LABEL, TENANT_LABEL } from "../labels.ts";
import { aTenant, ctx, stored } from "./builders.ts";

/* The gateway `edge` of tenant `acme`, and what a pass observes of it. */

const labels = { [TENANT_LABEL]: "acme", [CLASS_LABEL]: "edge-acme" };
export const aGateway = (spec = {}, name = "edge") =>
  stored("TenantGateway", name, { spec: { tenant: "acme", ...spec } }, { labels });
export const observed = (changes = {}) =>
  deepFreeze({
    root: aGateway(),
    tenant: aTenant(),
    namespace: stored("Namespace", GATEWAY_NAMESPACE, {}, { labels: { [PLUGINS_LABEL]: "other" } }),
    seen: {},
    otherClasses: [],
    copies: [],
    foreignIngresses: [],
    snippetIngresses: [],
    verdicts: { refused: [], tolerated: [] },
    unready: changes.seen?.deployment && whyNotRolledOut(changes.seen.deployment),
    ...changes,
  });
export const planned = (changes = {}) => plan(observed(changes), ctx);

/** The children that a gateway would make, as if stored. */
export function childrenFor(root) {
  const fields = ["ingressClass", "account", "clusterBinding", "binding", "configMap", "deployment", "service"];
  const bodies = planned({ root })
    .writes.filter(({ op }) => op === "create")
    .map(({ body }) => body);
  return Object.fromEntries(
    bodies.map((body, i) => [fields[i], { ...body, metadata: { ...body.metadata, uid: "u", resourceVersion: "7" } }]),
  );
}

/** nginx's children, with its Deployment rolled out. */
export function runningFor(root) {
  const children = childrenFor(root);
  const status = { replicas: 1, updatedReplicas: 1, availableReplicas: 1 };
  return { ...children, deployment: { ...children.deployment, status } };
}
