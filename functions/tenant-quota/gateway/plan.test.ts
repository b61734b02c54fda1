import { conditionOf } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { eachUpstream, hasUpstream, upstreamJson } from "../../../test/support/data.ts";
import { GATEWAY_NAMESPACE, TENANT_LABEL } from "../labels.ts";
import { orphaned, outline, readyOf, restored, roundOf, settings, stored } from "../testing/builders.ts";
import { aGateway, childrenFor, observed, planned } from "../testing/gateways.ts";
import { specOf } from "./api.ts";
import { isAsWanted, replicasOf } from "./deployment.ts";
import { judgeValues } from "./guards.ts";
import { gatewayRoot } from "./index.ts";
import { validateIngress } from "./ingress.ts";
import { validateGateway } from "./validate.ts";

const seen = childrenFor(aGateway());
const withStatus = (status: object) => ({ ...seen, deployment: { ...seen.deployment, status } });
const available = withStatus({ replicas: 1, updatedReplicas: 1, availableReplicas: 1 });
const orphans = Object.fromEntries(Object.entries(available).map(([field, child]) => [field, orphaned(child)]));
const adoptions = planned().writes.map(({ kind, at }) => outline([{ op: "patch", kind, at }])[0]);
const extras = {
  workload: { extraLabels: { a: "b" } },
  service: { extraLabels: { a: "b" } },
  configMapData: { a: "b" },
};

it.each([
  ["writes nothing once settled", { seen: available }, [], "Ready"],
  ["waits for its replicas", { seen }, [], "Progressing"],
  ["makes nothing for an invalid spec", { root: aGateway({ type: "ClusterIP" }) }, [], "InvalidSpec"],
  ["makes nothing without a Tenant", { tenant: undefined }, [], "TenantNotFound"],
  ["binds no foreign ServiceAccount", { seen: { account: stored("ServiceAccount", "edge") } }, [], "Conflict"],
  ["binds none that only has its labels", { seen: { account: orphans.account } }, [], "Conflict"],
  [
    "waits for the rest of a backup",
    { root: restored(aGateway()), seen: { account: orphans.account } },
    [],
    "Restoring",
  ],
  ["takes its children back", { root: restored(aGateway()), seen: orphans }, adoptions, "Progressing"],
  ["takes them back from a backup that has no identity", { seen: orphans }, adoptions, "Progressing"],
  [
    "leaves another controller's class",
    { seen: { ingressClass: stored("IngressClass", "edge-acme", { spec: { controller: "example.com/other" } }) } },
    [],
    "Conflict",
  ],
  [
    "removes labels and keys that are no longer wanted",
    { seen: childrenFor(aGateway(extras)) },
    ["ConfigMap", "Deployment", "Service"].map((kind) => `patch ${kind} ${GATEWAY_NAMESPACE}/edge`),
    "Progressing",
  ],
])("%s", async (_, changes, writes, reason) => {
  const result = await roundOf(gatewayRoot, observed(changes));
  expect([outline(result.writes), readyOf(result).reason]).toEqual([writes, reason]);
});

it.each([
  ["is under way", [], "RollingOut: 1 of 2 Pods are updated"],
  [
    "is stuck",
    [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded", message: "timed out" }],
    "ProgressDeadlineExceeded: timed out",
  ],
])("is not ready while a rollout %s, although an old Pod is available", (_, conditions, cause) => {
  const message = `Deployment/${GATEWAY_NAMESPACE}/edge: ${cause}`;
  const result = planned({ seen: withStatus({ replicas: 2, updatedReplicas: 1, availableReplicas: 1, conditions }) });
  expect([result.writes, readyOf(result)]).toMatchObject([[], { status: "False", reason: "Progressing", message }]);
});

const pulling = { reason: "ImagePullBackOff", message: "0 of 1 Pods are available", failed: true };

it.each([
  ["is complete", { seen: available }, { isUpdating: false }, false],
  [
    "goes on while an old Pod is left",
    { seen: withStatus({ replicas: 2, updatedReplicas: 1 }) },
    { isUpdating: true },
    true,
  ],
  [
    "fails with a Pod's reason",
    { seen, unready: pulling },
    { isUpdating: false, failure: `Deployment/${GATEWAY_NAMESPACE}/edge: ImagePullBackOff: 0 of 1 Pods are available` },
    true,
  ],
])("a rollout %s", (_, changes, rollout, polls) => {
  const result = planned(changes);
  expect([result.rollout, result.polls]).toEqual([rollout, polls]);
});

it("repairs each child in a sequence of its own, but creates them in one", () => {
  const sequences = (seen) => new Set(planned({ seen }).writes.map(({ sequence }) => sequence)).size;
  expect([childrenFor(aGateway(extras)), {}].map(sequences)).toEqual([3, 1]);
});

it("lets lull's labels and the snippet switch win", () => {
  const extraLabels = { app: "victim", [TENANT_LABEL]: "victim" };
  const { deployment, service, configMap } = childrenFor(
    aGateway({
      workload: { extraLabels },
      service: { extraLabels },
      configMapData: { "allow-snippet-annotations": "true" },
    }),
  );

  expect(deployment.spec.template.metadata.labels).toMatchObject({ app: "edge", [TENANT_LABEL]: "acme" });
  expect(service.metadata.labels[TENANT_LABEL]).toBe("acme");
  expect(configMap.data).toEqual({ "allow-snippet-annotations": "false" });
});

it.each([
  ["metadata.name", aGateway({}, "9lives")],
  ["spec.type", aGateway({ type: "ClusterIP" })],
  ["spec.baseDomain", aGateway({ baseDomain: "a*.example.com" })],
  ["spec.ingressClass", aGateway({ ingressClass: "$(POD_NAME)" })],
  ["spec.image.tag", aGateway({ image: { tag: "5000/other" } })],
  ["spec.configMapData.Main-Snippet", aGateway({ configMapData: { "Main-Snippet": "" } })],
  ["spec.configMapData.ssl-ciphers", aGateway({ configMapData: { "ssl-ciphers": "a';\nb" } })],
  ["spec.image.repository", aGateway({ image: { repository: "someone/nginx" } })],
  ["spec.gatewayClassName", aGateway({ gatewayClassName: "Not A Name" })],
  ["spec.tlsSecretName", aGateway({ gatewayClassName: "mesh", tlsSecretName: "other/cert" })],
  ["spec.baseDomain", aGateway({ gatewayClassName: "mesh", baseDomain: "shop.*.example.com" })],
  ["spec.workload.resources.limits.cpu", aGateway({ workload: { resources: { limits: { cpu: "1e999999999" } } } })],
])("finds an error in %s", (path, gateway) => {
  const errors = [...validateGateway(gateway), ...judgeValues(gateway, settings, {}).refused];
  expect(errors.map((error) => error.split(":")[0])).toEqual([path]);
});

it.each([
  ["keeps its size when replicas is dropped", {}, []],
  ["shrinks when replicas says so", { replicas: 2 }, [`patch Deployment ${GATEWAY_NAMESPACE}/edge`]],
])("%s", (_, spec, writes) => {
  expect(outline(planned({ root: aGateway(spec), seen: childrenFor(aGateway({ replicas: 3 })) }).writes)).toEqual(
    writes,
  );
});

it.each([
  ["deletes its former class", "old", {}, "delete"],
  ["deletes a former class that has no annotation", "old", { annotations: undefined }, "delete"],
  ["detaches a copy of a class", "copy", {}, "patch"],
  ["detaches a copy that has no annotation", "copy", { annotations: undefined }, "patch"],
])("%s", (_, name, metadata, op) => {
  const former = childrenFor(aGateway({ ingressClass: "old" })).ingressClass;
  const otherClasses = [{ ...former, metadata: { ...former.metadata, name, ...metadata } }];
  expect(outline(planned({ seen, otherClasses }).writes)).toEqual([`${op} IngressClass ${name}`]);
});

it.each([
  ["a tenant's gateway", {}, "false"],
  ["one that is shared", { shared: true }, "true"],
  ["one of no tenant", { tenant: "notenant" }, "true"],
])("says on the class of %s whether it is shared", (_, spec, mark) => {
  expect(childrenFor(aGateway(spec)).ingressClass.metadata.annotations["lull.dev/shared"]).toBe(mark);
});

it("names the foreign Ingresses that it serves, up to 100, and stays Ready", () => {
  const foreignIngresses = Array.from({ length: 101 }, (_, i) => `other/web-${i}`);
  const result = planned({ seen: available, foreignIngresses });

  expect([result.writes, readyOf(result).status]).toEqual([[], "True"]);
  expect(result.status.foreignIngresses).toEqual(foreignIngresses.slice(0, 100));
  expect(conditionOf(result, "ForeignIngresses").message).toContain("outside tenant acme: other/web-0, other/web-1");
});

it("runs one replica for a count of 0 or less", () => {
  expect([0, -1].map((replicas) => specOf(aGateway({ replicas })).replicas)).toEqual([1, 1]);
});

it.each([
  [{ a: 1, dnsPolicy: "ClusterFirst", securityContext: {} }, true],
  [{ a: 1, hostPID: true }, false],
  [{ a: 1, securityContext: { runAsUser: 0 } }, false],
  [{}, false],
])("takes %j for what was wanted: %s", (storedSpec, verdict) => {
  expect(isAsWanted(storedSpec, { a: 1 })).toBe(verdict);
});

describe.skipIf(!hasUpstream)("KubeGems' own cases", () => {
  eachUpstream("tenant-quota/vectors/grpc.json", "cases")(
    "judges gRPC under $configMapData",
    ({ configMapData, ingressAnnotations: annotations, refused }) => {
      const ingress = stored("Ingress", "api", {}, { annotations });
      expect(validateIngress(ingress, aGateway({ configMapData }))).toHaveLength(refused ? 1 : 0);
    },
  );

  it("has its defaults, given its repository", () => {
    const image = { repository: "kubegems/ingress-nginx-controller" };
    expect({ ...specOf(aGateway({ image })), replicas: replicasOf(aGateway(), undefined) }).toMatchObject(
      upstreamJson("tenant-quota/defaults.json").TenantGateway,
    );
  });
});
