import { expect, it } from "vitest";
import { orphaned, outline, readyOf, refsOf, restored, roundOf, stored } from "../testing/builders.ts";
import { aGateway, observed, planned, runningFor } from "../testing/gateways.ts";
import { withValuesInUse } from "./in-use.ts";
import { gatewayRoot } from "./index.ts";

const mesh = (spec = {}) => aGateway({ gatewayClassName: "mesh", ...spec });
const says = (type: string, status: string, observedGeneration = 2) => ({
  type,
  status,
  observedGeneration,
  reason: "Because",
  message: `of ${type}`,
});

/** The Gateway that a root would make, as if stored at generation 2. */
function gatewayFor(root, ...conditions) {
  const [{ body }] = planned({ root }).writes;
  return {
    ...body,
    metadata: { ...body.metadata, uid: "u", resourceVersion: "7", generation: 2 },
    status: { conditions },
  };
}

const pending = gatewayFor(mesh());
const programmed = gatewayFor(mesh(), says("Programmed", "True"));
const nginx = runningFor(aGateway());
const classAbsence = "spec.gatewayClassName: GatewayClass typo does not exist";
const GATEWAY = "Gateway kubegems-gateway/edge";
const NGINX = [
  "Deployment kubegems-gateway/edge",
  "Service kubegems-gateway/edge",
  "ClusterRoleBinding lull-gateway:edge",
  "RoleBinding kubegems-gateway/lull-gateway:edge",
  "ServiceAccount kubegems-gateway/edge",
  "ConfigMap kubegems-gateway/edge",
  "IngressClass edge-acme",
];
const orphans = Object.fromEntries(Object.entries(nginx).map(([field, child]) => [field, orphaned(child)]));
const [dropped, emptied, typo] = [aGateway(), mesh({ gatewayClassName: "" }), mesh({ gatewayClassName: "typo" })];

it.each([
  ["makes a Gateway and no nginx", {}, [`create ${GATEWAY}`], "Progressing"],
  ["waits for its controller", { gateway: pending }, [], "Progressing"],
  ["writes nothing once it is programmed", { gateway: programmed }, [], "Ready"],
  ["ignores an earlier generation", { gateway: gatewayFor(mesh(), says("Programmed", "True", 1)) }, [], "Progressing"],
  [
    "is not ready while it changes",
    { root: mesh({ shared: true }), gateway: programmed },
    [`patch ${GATEWAY}`],
    "Progressing",
  ],
  [
    "lets no other namespace add listeners",
    { gateway: { ...programmed, spec: { ...programmed.spec, allowedListeners: { namespaces: { from: "All" } } } } },
    [`patch ${GATEWAY}`],
    "Progressing",
  ],
  ["leaves its addresses", { gateway: { ...programmed, spec: { ...programmed.spec, addresses: [{}] } } }, [], "Ready"],
  ["makes nothing without a Tenant", { tenant: undefined }, [], "TenantNotFound"],
  ["makes nothing for a missing class", { root: typo, classAbsence }, [], "GatewayClassNotFound"],
  ["keeps its class after a typo", { root: typo, classAbsence, gateway: programmed }, [], "GatewayClassNotFound"],
  ["leaves a stranger's Gateway", { gateway: stored("Gateway", "edge", { spec: {} }), seen: nginx }, [], "Conflict"],
  ["waits for a backup's Gateway", { root: restored(mesh()) }, [], "Restoring"],
  ["takes it back", { root: restored(dropped), gateway: orphaned(programmed) }, [`patch ${GATEWAY}`], "Progressing"],
  ["keeps it when the field is dropped", { root: dropped, gateway: programmed }, [], "Ready"],
  ["keeps nginx until it is programmed", { gateway: pending, seen: nginx }, [], "Progressing"],
  ["keeps nginx after a typo", { root: typo, classAbsence, seen: nginx }, [], "GatewayClassNotFound"],
  ["then deletes nginx", { gateway: programmed, seen: nginx }, NGINX.map((each) => `delete ${each}`), "Ready"],
  ["deletes nothing that only has its labels", { gateway: programmed, seen: orphans }, [], "Ready"],
  [
    "takes back an nginx that a backup caught in a switch",
    { root: restored(mesh()), gateway: pending, seen: orphans },
    NGINX.map((each) => `patch ${each}`),
    "Progressing",
  ],
  [
    "keeps both when the field is dropped in a switch",
    { root: dropped, gateway: programmed, seen: nginx },
    [],
    "Ready",
  ],
  [
    "keeps the Gateway until nginx is ready",
    { root: emptied, gateway: programmed, seen: { ...nginx, deployment: { ...nginx.deployment, status: {} } } },
    [],
    "Progressing",
  ],
  ["then deletes the Gateway", { root: emptied, gateway: programmed, seen: nginx }, [`delete ${GATEWAY}`], "Ready"],
])("%s", async (_, changes, writes, reason) => {
  const root = withValuesInUse(changes.root ?? mesh(), [], changes.seen ?? {}, changes.gateway);
  const result = await roundOf(gatewayRoot, observed({ ...changes, root }));
  expect([outline(result.writes), readyOf(result).reason]).toEqual([writes, reason]);
});

it.each([
  [{}, { from: "Selector", selector: { matchLabels: { "gems.kubegems.io/tenant": "acme" } } }],
  [{ shared: true }, { from: "All" }],
])("with %j, every listener allows routes from %j", (spec, namespaces) => {
  const each = { hostname: "*.acme.example", allowedRoutes: { namespaces } };
  expect(
    gatewayFor(mesh({ ...spec, baseDomain: "*.acme.example", tlsSecretName: "cert" })).spec.listeners,
  ).toMatchObject([
    { ...each, protocol: "HTTP", port: 80 },
    { ...each, protocol: "HTTPS", port: 443, tls: { certificateRefs: [{ name: "cert" }] } },
  ]);
});

it("polls only until the Gateway is programmed", () => {
  const worlds = [{ classAbsence }, { gateway: pending }, { gateway: programmed }];
  expect(worlds.map((world) => planned({ root: mesh(), ...world }).polls)).toEqual([true, true, false]);
});

it("passes up why the Gateway is not accepted, and what a listener lacks", () => {
  const conditions = [says("Accepted", "False"), says("Programmed", "False")];
  const status = { conditions, listeners: [{ name: "https", conditions: [says("ResolvedRefs", "False")] }] };
  const result = planned({ root: mesh(), gateway: { ...pending, status } });

  expect(readyOf(result).message).toBe("Gateway/kubegems-gateway/edge: Because: of Accepted");
  expect(refsOf(result)).toMatchObject({ status: "False", message: "listener https: Because: of ResolvedRefs" });
});
