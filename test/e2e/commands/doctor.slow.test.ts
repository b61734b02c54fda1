import { spawn } from "node:child_process";
import { once } from "node:events";
import { generate } from "selfsigned";
import { describe, expect, it, onTestFinished } from "vitest";
import { LULL_BIN } from "../../../cli/paths.ts";
import { FUNCTIONS } from "../../../cli/registry.ts";
import { inSystem, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { ApiServerSource, Broker, KnativeService, PingSource, Trigger } from "../../../shared/knative/kinds.ts";
import {
  ClusterRole,
  ClusterRoleBinding,
  CustomResourceDefinition,
  Deployment,
  Event,
  Lease,
  Namespace,
  NetworkPolicy,
  Pod,
  Secret,
  Service,
} from "../../../shared/kube/kinds.ts";
import { CONFIGURATION_KINDS } from "../../../shared/server/admission/ca-bundles.ts";
import { stepsOf } from "../../../shared/util/json.ts";
import { lull } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { afterContext } from "./use-lull.ts";

const NAMES = FUNCTIONS.map(({ name }) => name);
const BUNDLES = { name: "resourcebundlestates.k8splugin.io" };
const UNITS = { name: "nodeunits.site.superedge.io" };
const Bundle = FUNCTIONS[0].roots[0].kind;

// The tests run in order, and the last ones break the install for good.
const cluster = useCluster({ functions: NAMES.join(","), admission: true, proxy: false });

const run = (...args: string[]) => lull(["doctor", "--kubeconfig", cluster.dev.plane.kubeconfig, ...args]);

/** Each fault as `check: fault`. */
async function faults(...args: string[]) {
  const { code, stdout, stderr } = await run("-o", "json", ...args);
  expect(afterContext(stderr)).toBe("");
  const found = JSON.parse(stdout).flatMap(({ check, faults = [] }) => faults.map((each) => ({ check, ...each })));
  expect(code).toBe(found.length > 0 ? 1 : 0);
  for (const { cure } of found) expect(cure).toBeTruthy();
  return found.map(({ check, fault }) => `${check}: ${fault}`);
}

/** Changes one field until the test ends. */
async function change(kind, at, path: string, value: unknown, subresource?: string) {
  const old = stepsOf(path).reduce((object, step) => object?.[step], await cluster.get(kind, at));
  const set = (to) =>
    cluster.patch(kind, at, [{ op: to === undefined ? "remove" : "add", path, value: to }], subresource);
  await set(value);
  onTestFinished(async () => void (await set(old)));
}

function aDeployment(namespace: string, name: string) {
  const labels = { app: name };
  const spec = { containers: [{ name, image: "nginx:1.27" }] };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { namespace, name },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

async function canaries() {
  const probed = FUNCTIONS.flatMap(({ roots }) => roots).filter(({ canary }) => canary);
  return (await Promise.all(probed.map(({ kind }) => cluster.list(kind)))).flat();
}

describe("a healthy install", () => {
  it("passes every check and probe, and no canary leaves a trace", async () => {
    await cluster.settled();
    const { code, stdout } = await run("--probe");

    expect(
      stdout.match(/^ok +[^:]+/gm)?.map((line) => line.slice(6)),
      stdout,
    ).toEqual([
      ...["knative", "versions", "crds", "rights", "wiring", "namespaces", "broker", "admission", "certificate"],
      ...["sweeps", "upstream", "leftovers", "risks"],
      ...NAMES.map((name) => `probe ${name}`),
    ]);
    expect(stdout).toMatch(/probe sites: .* in \d+ ms$/m);
    expect(code).toBe(0);
    await cluster.settled();
    expect(await canaries()).toEqual([]);
    const rest = [
      ...(await cluster.list(Event)),
      ...(await cluster.list(PingSource)),
      ...(await cluster.list(Trigger)),
    ];
    expect(JSON.stringify(rest)).not.toContain("canary");
  });

  it("is told when a stored version makes admission required", async () => {
    await change(CustomResourceDefinition, UNITS, "/status/storedVersions", ["v1alpha1", "v1alpha2"], "status");
    const { code, stdout } = await run();
    expect(stdout).toMatch(/^ok +crds: .*nodeunits.* stored as v1alpha1, so admission is required$/m);
    expect(code).toBe(0);
  });
});

describe("a broken install", () => {
  it("probe: a broker that loses every event", async () => {
    cluster.dev.broker.transit = () => [];
    expect(await faults("--probe", "--timeout", "1s")).toEqual(
      NAMES.map((name) => expect.stringMatching(`^probe ${name}: ${name} did not answer a new \\w+ within 1s$`)),
    );
    expect(await canaries()).toEqual([]);
  });

  it("probe: Ctrl-C leaves no canary either", async () => {
    cluster.dev.broker.transit = () => [];
    const args = [LULL_BIN, "doctor", "--probe", "--kubeconfig", cluster.dev.plane.kubeconfig];
    const child = spawn(process.execPath, args, { stdio: "ignore" });
    onTestFinished(() => void child.kill());
    await cluster.until("a canary", async () => (await canaries()).length > 0);
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([130, null]);
    expect(await canaries()).toEqual([]);
  });

  it("wiring: a kind without a CRD, which ends its source for every kind", async () => {
    const source = inSystem("namespaced");
    const { resources } = (await cluster.get(ApiServerSource, source)).spec;
    const pagesSeen: string[] = [];
    cluster.dev.broker.transit = ({ attributes }) => {
      if (attributes.kind === "ConfigMap" && attributes.namespace === "default")
        pagesSeen.push(String(attributes.name));
      return [];
    };
    const addPage = (name: string) =>
      cluster.apply([{ apiVersion: "v1", kind: "ConfigMap", metadata: { name } }], "default");
    const setResources = async (value: object[]) => {
      const adapters = async () =>
        (await cluster.list(Pod, { namespace: source.namespace })).map(({ metadata }) => metadata.name).join();
      const before = await adapters();
      await cluster.patch(ApiServerSource, source, { spec: { resources: value } });
      await cluster.until(
        "a new adapter",
        async () => (await adapters()) !== before && cluster.dev.sources.isListening(),
      );
    };

    await setResources([...resources, { apiVersion: "example.com/v1", kind: "Widget" }]);
    await addPage("unseen");
    expect(await faults()).toEqual([
      "wiring: ApiServerSource namespaced sends no event at all, since the cluster does not serve example.com/v1 Widget",
    ]);
    await setResources(resources);
    await addPage("seen");
    await expect.poll(() => pagesSeen).toEqual(["seen"]);
  });

  it("wiring: a Service and a source that are not Ready", async () => {
    const conditions = [{ type: "Ready", status: "False", reason: "RevisionFailed", message: "no such\nimage" }];
    await change(KnativeService, inSystem("sites"), "/status/conditions", conditions, "status");
    await change(ApiServerSource, inSystem("cluster"), "/status/conditions", [], "status");
    const { code, stdout } = await run();
    expect(stdout).toMatch(
      /^FAIL +wiring: Service sites is not Ready: RevisionFailed: no such image\n +cure: .*kubectl/m,
    );
    expect(stdout).toMatch(/^FAIL +wiring: ApiServerSource cluster is not Ready/m);
    expect(code).toBe(1);
  });

  it("broker: no annotation", async () => {
    await change(Broker, inSystem("lull"), "/metadata/annotations/messaging.knative.dev~1async-handler", undefined);
    expect(await faults()).toEqual([expect.stringMatching(/^broker: Broker lull lacks .*async-handler/)]);
  });

  it("crds: a schema that drops a field", async () => {
    const path = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/readyCount";
    await change(CustomResourceDefinition, BUNDLES, path, undefined);
    expect(await faults()).toEqual([
      expect.stringMatching(/^crds: .*resourcebundlestates.* drops .status.readyCount$/),
    ]);
  });

  it("crds: an older stored version, and no conversion", async () => {
    await change(CustomResourceDefinition, UNITS, "/status/storedVersions", ["v1alpha1", "v1alpha2"], "status");
    await change(CustomResourceDefinition, UNITS, "/spec/conversion", { strategy: "None" });
    expect(await faults()).toEqual([
      expect.stringMatching(/^crds: .*nodeunits.*admission is required, and nothing converts/),
    ]);
  });

  it("rights: a binding with no subject", async () => {
    await change(ClusterRoleBinding, { name: "lull-tenancy" }, "/subjects", []);
    await expect
      .poll(faults, { timeout: 60_000 })
      .toEqual([expect.stringMatching(/^rights: ServiceAccount lull-tenancy may not .*impersonate serviceaccounts/)]);
  });

  it("sweeps: an old Lease, and a root that fails", async () => {
    await change(Lease, inSystem("lull-sites"), "/spec/renewTime", "2020-01-01T00:00:00.000000Z");
    await change(Lease, inSystem("lull-tenancy"), "/metadata/annotations", {
      "lull.dev/failing": '["Controller/a/b"]',
    });
    expect(await faults()).toEqual([
      expect.stringMatching(/^sweeps: sites has finished no sweep for \d+d, though one is due every 10m$/),
      "sweeps: tenancy's last sweep failed for Controller/a/b",
    ]);
  });

  it("upstream: an operator that runs counts only while it may write", async () => {
    const name = "monitor";
    await cluster.apply([aDeployment("default", name)]);
    onTestFinished(() => cluster.delete(Deployment, { namespace: "default", name }));
    expect(await faults()).toEqual([]);

    const { apiVersion } = ClusterRole;
    await cluster.apply([
      {
        apiVersion,
        kind: "ClusterRole",
        metadata: { name },
        rules: [{ apiGroups: ["k8splugin.io"], resources: ["*"], verbs: ["*"] }],
      },
      {
        apiVersion,
        kind: "ClusterRoleBinding",
        metadata: { name },
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name },
        subjects: [{ kind: "ServiceAccount", namespace: "default", name: "default" }],
      },
    ]);
    await expect
      .poll(faults, { timeout: 60_000 })
      .toEqual([
        expect.stringMatching(/^upstream: .*Deployment default\/monitor runs, and may update resourcebundlestates$/),
      ]);
  });

  it("upstream: an operator that has just written", async () => {
    const at = { namespace: "default", name: "shop" };
    const spec = { selector: { matchLabels: { app: "shop" } } };
    await cluster.apply([{ apiVersion: Bundle.apiVersion, kind: Bundle.kind, metadata: at, spec }]);
    onTestFinished(() => cluster.delete(Bundle, at));
    await cluster.kubectl(["annotate", Bundle.plural, at.name, "seen=yes", "--field-manager=monitor"]);
    expect(await faults()).toEqual([
      expect.stringMatching(/^upstream: .*it wrote ResourceBundleState\/default\/shop$/),
    ]);
  });

  it("certificate: one that has expired, and that nothing trusts", async () => {
    // The server would mend it.
    await cluster.dev.admission.child.stop(0);
    const { cert } = await generate([{ name: "commonName", value: "elsewhere" }], {
      keyType: "ec",
      notBeforeDate: new Date("2020-01-01"),
      notAfterDate: new Date("2021-01-01"),
    });
    await change(Secret, inSystem("lull-admission-tls"), "/data/tls.crt", btoa(cert));
    const found = await faults();
    expect(found).toContain("certificate: the certificate expired at 2021-01-01T00:00:00.000Z");
    expect(found).toContain("certificate: the certificate is not for admission.lull-system.svc");
    expect(found).toContain(
      "certificate: the caBundle of ValidatingWebhookConfiguration lull does not trust the certificate",
    );
  });

  it("admission: warns while any pod may call the server", async () => {
    await cluster.apply([aDeployment(SYSTEM_NAMESPACE, "admission")]);
    onTestFinished(() => cluster.delete(Deployment, inSystem("admission")));
    const warning = /^warn +admission: any pod may call/m;
    expect((await run()).stdout).toMatch(warning);

    await change(NetworkPolicy, inSystem("api-server"), "/spec/ingress/0/from", [{ ipBlock: { cidr: "10.0.0.0/28" } }]);
    expect((await run()).stdout).not.toMatch(warning);
  });

  it("admission: no pod, and a missing webhook configuration", async () => {
    await cluster.patch(Service, inSystem("admission"), {
      spec: { type: "ClusterIP", externalName: null, ports: [{ port: 443 }] },
    });
    await cluster.delete(CONFIGURATION_KINDS.mutate, { name: "lull" });
    expect(await faults()).toEqual([
      expect.stringMatching(/^admission: the admission server has no available pod/),
      "admission: MutatingWebhookConfiguration lull is missing",
    ]);
  });

  it("knative, crds and wiring: parts that are down or missing", async () => {
    await cluster.apply([
      { apiVersion: "v1", kind: Namespace.kind, metadata: { name: "knative-serving" } },
      aDeployment("knative-serving", "activator"),
    ]);
    await cluster.delete(Trigger, inSystem("sites-interest"));
    await cluster.delete(CustomResourceDefinition, BUNDLES);
    await cluster.delete(CustomResourceDefinition, { name: "apiserversources.sources.knative.dev" });
    await expect
      .poll(faults, { timeout: 60_000 })
      .toEqual(
        expect.arrayContaining([
          "knative: the cluster does not serve apiserversources.sources.knative.dev",
          "knative: Deployment knative-serving/activator has no available pod",
          `crds: CRD ${BUNDLES.name} is missing`,
          "wiring: Trigger sites-interest is missing",
        ]),
      );
  });

  it("says so if lull is not installed", async () => {
    await cluster.kubectl(["delete", "ksvc,triggers", "--all", "-n", SYSTEM_NAMESPACE]);
    expect(await faults()).toContain("install: no function is installed in lull-system");
  });
});
