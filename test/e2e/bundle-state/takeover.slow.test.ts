import * as k from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { toYaml } from "../../../cli/yaml.ts";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { ALL_KINDS } from "../../../functions/bundle-state/kinds.ts";
import { aBundle } from "../../../functions/bundle-state/testing/builders.ts";
import { hasUpstream, upstreamJson, upstreamObjects } from "../../support/data.ts";
import { asFormerCluster, takeOver } from "../../support/takeover.ts";
import { useCluster } from "../../support/use-cluster.ts";

const at = (name: string) => ({ name, namespace: "default" });
const WEB = at("1234567890-web");
const ALL = at("all-kinds");
const NARROWED = at("narrowed");
const matchExpressions = [{ key: "tier", operator: "Exists" }];

/**
 * Gives the monitor's CRD, which is a v1beta1 one, as a newer API server serves it. That prunes nothing. A CRD cannot be
 * created so through v1, so each object in the schema keeps its unknown fields instead.
 */
function theirCrd() {
  const [{ kind, metadata, spec }] = upstreamObjects("bundle-state/upstream-crd.yaml");
  const { validation, subresources, version: _version, versions, ...common } = spec;
  const openAPIV3Schema = JSON.parse(JSON.stringify({ type: "object", ...validation.openAPIV3Schema }), (key, value) =>
    value?.type === "object" && key !== "metadata" ? { ...value, "x-kubernetes-preserve-unknown-fields": true } : value,
  );
  const served = versions.map((each) => ({ ...each, subresources, schema: { openAPIV3Schema } }));
  return { apiVersion: k.CustomResourceDefinition.apiVersion, kind, metadata, spec: { ...common, versions: served } };
}

describe.skipIf(!hasUpstream)("a takeover from ONAP's monitor", () => {
  const cluster = useCluster({ functions: "bundle-state" });
  let issued: object;

  beforeAll(async () => {
    await asFormerCluster(cluster, "bundle-state", [theirCrd()]);
    const objects = ["all-kinds", "orchestrator"].flatMap((name) =>
      upstreamObjects(`bundle-state/examples/${name}.yaml`),
    );
    const narrowed = aBundle("narrowed", {
      ...objects.find(({ metadata }) => metadata.name === ALL.name).spec.selector,
      matchExpressions,
    });
    await cluster.kubectl(["create", "-f", "-"], toYaml([...objects, narrowed]));
    const [csr] = await cluster.list(k.CertificateSigningRequest);
    issued = upstreamJson("bundle-state/examples/csr-issued.json").status;
    const { status } = upstreamJson("bundle-state/examples/upstream-status.json");
    const csrStatuses = [{ metadata: csr.metadata, spec: { request: null }, status: issued }];
    await cluster.patch(Bundle, ALL, { status: { ...status, csrStatuses } }, "status");
    await cluster.patch(Bundle, NARROWED, { status }, "status");
    await cluster.patch(Bundle, WEB, { status: { ...status, podStatuses: [], secretStatuses: [] } }, "status");
  });

  it("changes nothing but statuses, as the plan says, and keeps the certificates", async () => {
    const { plan, before, after, changes } = await takeOver(cluster, "bundle-state", {
      kinds: [Bundle, ...ALL_KINDS.map((kind) => ({ ...kind, metadataOnly: false }))],
      // Kubernetes' own controllers make these in their own time.
      ignores: (object) => k.controllerOf(object) !== undefined,
      async ended() {
        await cluster.waitFor(Bundle, ALL, "TakeoverHeld");
        await cluster.waitFor(Bundle, NARROWED, "TakeoverHeld");
        await cluster.waitFor(Bundle, WEB, "NoMembers");
      },
    });

    expect(changes).toEqual([]);
    expect(plan.roots.map(({ ready }) => ready.reason).sort()).toEqual(["NoMembers", "TakeoverHeld", "TakeoverHeld"]);
    const [was, is] = [before, after].map((objects) => objects.get("ResourceBundleState/default/all-kinds").status);
    expect(is.csrStatuses.map(({ status }) => status)).toEqual([issued]);
    expect([was, is].map((status) => /long-gone|example-only/.test(JSON.stringify(status)))).toEqual([true, false]);
    expect(is.secretStatuses.map(k.nameOf)).toEqual(["sec1"]);
  });

  it("follows matchExpressions once that is accepted", async () => {
    expect((await cluster.get(Bundle, NARROWED)).status.secretStatuses).toHaveLength(1);
    await cluster.kubectl(["annotate", "resourcebundlestate/narrowed", "lull.dev/takeover=accept"]);
    expect((await cluster.waitFor(Bundle, NARROWED, "NoMembers")).status.secretStatuses).toEqual([]);
  });

  it("drops the certificates once that is accepted", async () => {
    await cluster.kubectl(["annotate", "resourcebundlestate/all-kinds", "lull.dev/takeover=accept"]);
    expect((await cluster.waitFor(Bundle, ALL, "MembersNotReady")).status.csrStatuses).toEqual([]);
  });
});
