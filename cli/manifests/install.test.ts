import { readdirSync, readFileSync, statSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { isWatchable } from "../../shared/api/watches.ts";
import { byName } from "../../shared/kube/objects.ts";
import { packagePath } from "../paths.ts";
import { FUNCTIONS } from "../registry.ts";
import { toYaml } from "../yaml.ts";
import { objectsOf } from "./install.ts";
import { type InstallOptions, installOptions, scheduleEvery, settingsWithout } from "./options.ts";
import { argocdFile, generatedFiles } from "./tree.ts";

const install = (options: Partial<InstallOptions> = {}) =>
  JSON.parse(JSON.stringify(objectsOf(installOptions(options))));
const ofKind = (objects, ...kinds: string[]) => objects.filter(({ kind }) => kinds.includes(kind));
const named = (objects, kind: string, name: string) =>
  ofKind(objects, kind).find(({ metadata }) => metadata.name === name);
const podsOf = (objects) =>
  objects.filter(({ spec }) => spec?.template?.spec?.containers).map(({ spec }) => spec.template.spec);

it("has nothing stale under knative/; npm run generate mends that", () => {
  const paths = readdirSync(packagePath("knative"), { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(packagePath(`knative/${path}`)).isFile());

  expect(new Map(files.map((path) => [path, readFileSync(packagePath(`knative/${path}`), "utf8")]))).toEqual(
    generatedFiles(),
  );
});

it("has no stale health checks for Argo CD", () => {
  expect(readFileSync(packagePath("docs/argocd-health.yaml"), "utf8")).toBe(argocdFile());
});

describe("--without", () => {
  const without = (list: string, functions = FUNCTIONS) =>
    install({ functions, settings: settingsWithout(list, functions) });
  const wiring = (objects) => JSON.stringify(objects.filter(({ kind }) => /Role$|Source|Trigger|Webhook/.test(kind)));

  it.each([
    ["gateways", "tenant-quota", /clusterrolebindings|"bind"|deployments|ingress|tenantgateways|"Deployment"/],
    ["secret-members", "bundle-state", /secret/i],
    ["edeployments", "sites", /deployment/i],
    ["gateways,pull-secrets", "tenant-quota", /"serviceaccounts"|"kind":"ServiceAccount"/],
  ])("%s drops the rights, watches and webhooks, and keeps the CRDs", (list, name, pattern) => {
    const functions = FUNCTIONS.filter((fn) => fn.name === name);
    expect(wiring(install({ functions }))).toMatch(pattern);
    expect(wiring(without(list, functions))).not.toMatch(pattern);
    const crds = (objects) => ofKind(objects, "CustomResourceDefinition").toSorted(byName);
    expect(crds(without(list, functions))).toEqual(crds(install({ functions })));
  });

  it("names the features when it is given another", () => {
    expect(() => without("gateway")).toThrow(
      '"gateway": choose from edeployments, gateways, pull-secrets, secret-members',
    );
  });
});

describe("the default install", () => {
  const objects = install();

  it("holds no key, certificate or wildcard right", () => {
    expect(toYaml(objects)).not.toMatch(/caBundle: \S|BEGIN|LS0t/);
    expect(JSON.stringify(ofKind(objects, "Role", "ClusterRole"))).not.toMatch(/\*|aggregate-to/);
  });

  it("names each object once, and each namespace before what is in it", () => {
    const ids = objects.map(
      ({ apiVersion, kind, metadata }) => `${apiVersion} ${kind} ${metadata.namespace} ${metadata.name}`,
    );
    expect(new Set(ids).size).toBe(ids.length);
    for (const [index, { metadata }] of objects.entries()) {
      if (metadata.namespace)
        expect(named(objects.slice(0, index), "Namespace", metadata.namespace), metadata.name).toBeDefined();
    }
  });

  it("watches every root kind whose plural Knative can guess, and no other", () => {
    const watched = ofKind(objects, "ApiServerSource").flatMap(({ spec }) => spec.resources.map(({ kind }) => kind));
    for (const { kind } of FUNCTIONS.flatMap(({ roots }) => roots)) {
      if ("crd" in kind) expect(watched.includes(kind.kind), kind.kind).toBe(isWatchable(kind));
    }
  });

  it("leaves the interest filters to the functions", () => {
    for (const { name } of FUNCTIONS)
      expect(named(objects, "Trigger", `${name}-interest`).spec).not.toHaveProperty("filters");
  });

  it("gives every container requests and limits", () => {
    const both = { cpu: expect.any(String), memory: expect.any(String) };
    expect(podsOf(objects)).toHaveLength(FUNCTIONS.length + 1);
    for (const { containers } of podsOf(objects))
      expect(containers[0].resources).toEqual({ requests: both, limits: both });
  });

  it("marks every CRD against pruning", () => {
    for (const { metadata } of ofKind(objects, "CustomResourceDefinition")) {
      expect(metadata.annotations).toMatchObject({
        "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
        "kustomize.toolkit.fluxcd.io/prune": "disabled",
      });
    }
  });
});

describe("options", () => {
  it("hands a setting only to those who read it", () => {
    const readers = podsOf(install({ settings: { BUNDLE_CSR_NAMESPACES: "a,b" } })).filter(({ containers }) =>
      containers[0].env?.some(({ value }) => value === "a,b"),
    );
    expect(readers.map(({ serviceAccountName }) => serviceAccountName)).toEqual([
      "lull-bundle-state",
      "lull-admission",
    ]);
  });

  it("sets a container's memory limit, and keeps V8's heap below it", () => {
    const limits = objectsOf(installOptions({ memory: { sites: "1Gi", admission: "512Mi" } })).flatMap(
      ({ metadata, spec }) =>
        (spec?.template?.spec.containers ?? []).map(({ resources, env }) => [
          metadata.name,
          `${resources.limits.memory} ${env.at(-1).value}`,
        ]),
    );
    expect(Object.fromEntries(limits)).toMatchObject({
      sites: "1Gi --max-old-space-size=768",
      admission: "512Mi --max-old-space-size=384",
      "bundle-state": "256Mi --max-old-space-size=192",
    });
  });

  it("raises max-scale to a function's min-scale", () => {
    expect(
      named(install({ minScale: { "bundle-state": 2 } }), "Service", "bundle-state").spec.template.metadata.annotations,
    ).toMatchObject({
      "autoscaling.knative.dev/min-scale": "2",
      "autoscaling.knative.dev/max-scale": "2",
    });
  });

  it("gives every pod the pull secrets", () => {
    for (const pod of podsOf(install({ pullSecrets: ["pull"] })))
      expect(pod.imagePullSecrets).toEqual([{ name: "pull" }]);
  });

  it("wires everything to an existing Broker, and makes none", () => {
    const objects = install({ broker: "existing", settings: { LULL_BROKER: "mine" } });
    const brokers = ofKind(objects, "Trigger", "PingSource", "ApiServerSource").map(
      ({ spec }) => spec.broker ?? spec.sink.ref.name,
    );

    expect(ofKind(objects, "Broker")).toEqual([]);
    expect(new Set(brokers)).toEqual(new Set(["mine"]));
    for (const { containers } of podsOf(objects))
      expect(containers[0].env).toContainEqual({ name: "LULL_BROKER", value: "mine" });
  });

  it("leaves the Secret and every caBundle to cert-manager", () => {
    const objects = install({ settings: { LULL_TLS: "cert-manager" } });
    const targets = objects.filter(({ webhooks, spec }) => webhooks || spec?.conversion);

    expect(ofKind(objects, "Secret")).toEqual([]);
    expect(named(objects, "Certificate", "lull-admission").spec).toMatchObject({
      secretName: "lull-admission-tls",
      dnsNames: ["admission.lull-system.svc"],
    });
    expect(targets.length).toBeGreaterThan(0);
    for (const { metadata } of targets)
      expect(metadata.annotations["cert-manager.io/inject-ca-from"]).toBe("lull-system/lull-admission");
    expect(
      JSON.stringify([named(objects, "Role", "lull-admission"), named(objects, "ClusterRole", "lull-admission")]),
    ).not.toContain("patch");
  });

  it("has no webhook of any kind without admission", () => {
    const objects = install({ admission: false });
    expect(objects.filter(({ webhooks, spec, kind }) => webhooks || spec?.conversion || kind === "Deployment")).toEqual(
      [],
    );
  });

  it("admits only the API server's addresses to admission, once they are given", () => {
    const { spec } = named(
      install({ settings: { LULL_API_SERVER_CIDRS: "10.0.0.0/28" } }),
      "NetworkPolicy",
      "api-server",
    );
    expect(spec.ingress).toEqual([
      { from: [{ ipBlock: { cidr: "10.0.0.0/28" } }], ports: [{ protocol: "TCP", port: 8443 }] },
    ]);
  });

  it.each([
    ["30s", "*/30 * * * * *"],
    ["10m", "*/10 * * * *"],
    ["120s", "*/2 * * * *"],
    ["1h", "0 */1 * * *"],
  ])("sweeps every %s as %s", (every, schedule) => {
    expect(scheduleEvery(every)).toBe(schedule);
  });
});
