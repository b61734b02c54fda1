import { create, patch, remove, type Write } from "lull";
import { Lease, Pod } from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { objectsOf } from "../../../cli/manifests/install.ts";
import { installOptions } from "../../../cli/manifests/options.ts";
import { FUNCTIONS } from "../../../cli/registry.ts";
import { toYaml } from "../../../cli/yaml.ts";
import { inSystem } from "../../../shared/api/install.ts";
import { pingSpec } from "../../../shared/knative/alarms.ts";
import { PingSource, Trigger } from "../../../shared/knative/kinds.ts";
import { useCluster } from "../../support/use-cluster.ts";

const cluster = useCluster({ functions: "bundle-state" });

/** `done`, or why bundle-state's ServiceAccount may not make this write. */
async function verdictOn(write: Write) {
  const result = await cluster.dryRun({ ...write, as: "system:serviceaccount:lull-system:lull-bundle-state" });
  return result.outcome === "refused" ? result.message : result.outcome;
}

const anAlarm = (name: string, spec = {}) =>
  create(PingSource, {
    apiVersion: PingSource.apiVersion,
    kind: PingSource.kind,
    metadata: inSystem(name),
    spec: { ...pingSpec("bundle-state", "lull", "7 * * * * *", {}), ...spec },
  });
const brokerRef = { apiVersion: "eventing.knative.dev/v1", kind: "Broker", name: "lull" };

describe("a function", () => {
  beforeAll(async () => {
    const changed = async () =>
      patch(Trigger, await cluster.get(Trigger, inSystem("bundle-state-interest")), { spec: { broker: "other" } });
    await cluster.until(
      "the policies",
      async () => (await verdictOn(anAlarm("other"))) !== "done" && (await verdictOn(await changed())) !== "done",
    );
  });

  it.each([
    { name: "bundle-state-interest", spec: { filters: [{ cesql: "kind = 'Pod'" }] }, verdict: /^done$/ },
    {
      name: "bundle-state-interest",
      spec: { subscriber: { uri: "/elsewhere" } },
      verdict: /only its Trigger's filters/,
    },
    {
      name: "bundle-state-interest",
      spec: { delivery: { deadLetterSink: { uri: "/elsewhere" } } },
      verdict: /only its Trigger's filters/,
    },
    { name: "bundle-state", spec: { filters: [] }, verdict: /cannot patch/ },
  ])("patching Trigger $name with $spec gets $verdict", async ({ name, spec, verdict }) => {
    expect(await verdictOn(patch(Trigger, await cluster.get(Trigger, inSystem(name)), { spec }))).toMatch(verdict);
  });

  it.each([
    { name: "bundle-state-alarm-1", spec: {}, verdict: /^done$/ },
    {
      name: "bundle-state-alarm-1",
      spec: { sink: { ref: { ...brokerRef, namespace: "lull-system" } } },
      verdict: /^done$/,
    },
    { name: "sites-alarm-1", spec: {}, verdict: /only its own alarms/ },
    {
      name: "bundle-state-alarm-1",
      spec: { sink: { ref: brokerRef, uri: "/elsewhere" } },
      verdict: /through lull's Broker/,
    },
    {
      name: "bundle-state-alarm-1",
      spec: { sink: { ref: { ...brokerRef, namespace: "default" } } },
      verdict: /through lull's Broker/,
    },
    {
      name: "bundle-state-alarm-1",
      spec: { sink: { ref: { ...brokerRef, kind: "Service" } } },
      verdict: /through lull's Broker/,
    },
    {
      name: "bundle-state-alarm-1",
      spec: { ceOverrides: { extensions: { lullfunction: "sites" } } },
      verdict: /its own function/,
    },
  ])("creating PingSource $name with $spec gets $verdict", async ({ name, spec, verdict }) => {
    expect(await verdictOn(anAlarm(name, spec))).toMatch(verdict);
  });

  it("cannot delete its sweep, or patch another's Lease", async () => {
    const [lease] = await cluster.apply([
      { apiVersion: Lease.apiVersion, kind: Lease.kind, metadata: inSystem("lull-other") },
    ]);

    expect(
      await verdictOn(remove(PingSource, await cluster.get(PingSource, inSystem("bundle-state-sweep")), "a test")),
    ).toMatch(/only its own alarms/);
    expect(await verdictOn(patch(Lease, lease, { spec: { holderIdentity: "me" } }))).toMatch(/cannot patch/);
    const another = { apiVersion: Lease.apiVersion, kind: Lease.kind, metadata: inSystem("lull-another") };
    expect(await verdictOn(create(Lease, another))).toMatch(/cannot create/);
  });
});

describe("lull-system", () => {
  const dryRunPod = (spec: object) =>
    cluster.dryRun(
      create(Pod, {
        apiVersion: "v1",
        kind: "Pod",
        metadata: inSystem("trial"),
        spec: { ...spec, serviceAccountName: "lull-source" },
      } as Pod),
    );

  it("refuses an unrestricted pod, and takes each of lull's", async () => {
    expect(await dryRunPod({ containers: [{ name: "main", image: "nginx:1.27" }] })).toMatchObject({
      message: expect.stringContaining("violates PodSecurity"),
    });
    const templates = JSON.parse(JSON.stringify(objectsOf(installOptions()))).flatMap(
      ({ spec }) => spec?.template ?? [],
    );
    expect(templates).toHaveLength(FUNCTIONS.length + 1);
    for (const { spec } of templates) {
      // Knative fills in a probe's port.
      const containers = spec.containers.map(({ readinessProbe: _r, livenessProbe: _l, ...container }) => container);
      expect(await dryRunPod({ containers, volumes: spec.volumes })).toMatchObject({ outcome: "done" });
    }
  });

  it("gives the adapters requests and limits", async () => {
    const [adapter] = await cluster.list(Pod, { namespace: "lull-system" });
    expect(adapter.spec?.containers[0].resources).toEqual({
      requests: { cpu: "25m", memory: "48Mi" },
      limits: { cpu: "1", memory: "1Gi" },
    });
  });
});

it("takes the whole install in one kubectl apply, and a second changes nothing", async () => {
  const yaml = toYaml(objectsOf(installOptions()));
  const apply = async () => {
    const { items } = JSON.parse(await cluster.kubectl(["apply", "-f", "-", "-o", "json"], yaml));
    return items.map(({ status: _status, metadata: { name, generation, annotations }, ...fields }) => ({
      name,
      generation,
      annotations,
      ...fields,
    }));
  };
  await apply();
  const filters = [{ cesql: "kind = 'Pod'" }];
  await cluster.patch(Trigger, inSystem("bundle-state-interest"), { spec: { filters } });
  await cluster.kubectl([
    "patch",
    "secret",
    "lull-admission-tls",
    "-n",
    "lull-system",
    "-p",
    '{"stringData": {"ca.crt": "kept"}}',
  ]);
  await cluster.kubectl([
    "patch",
    "validatingwebhookconfiguration",
    "lull",
    "--type=json",
    "-p",
    '[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "a2VwdA=="}]',
  ]);
  const { items } = JSON.parse(await cluster.kubectl(["get", "-f", "-", "-o", "json"], yaml));

  const again = await apply();
  expect(again.map(({ generation }) => generation)).toEqual(items.map(({ metadata }) => metadata.generation));
  expect(again.find(({ name }) => name === "bundle-state-interest").spec.filters).toEqual(filters);
  expect(again.find(({ kind }) => kind === "Secret").data).toEqual({ "ca.crt": "a2VwdA==" });
  expect(again.find(({ kind }) => kind === "ValidatingWebhookConfiguration").webhooks[0].clientConfig.caBundle).toBe(
    "a2VwdA==",
  );
});
