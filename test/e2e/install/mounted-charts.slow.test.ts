import { ConfigMap, placeOf } from "lull/kinds";
import { expect, it } from "vitest";
import { parseAllDocuments } from "yaml";
import { demoObjectsOf } from "../../../cli/dev/demo.ts";
import { tenancy } from "../../../functions/tenancy/index.ts";
import { inSystem } from "../../../shared/api/install.ts";
import { lull } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn } from "../commands/use-lull.ts";

/* No kubelet runs here, so it is the commands that read the Service's mounts. */

const chartMounts = [
  { folder: "shop", configMap: "shop" },
  { folder: "shop/templates", configMap: "shop-templates" },
];
const cluster = useCluster({ functions: "tenancy", proxy: false, install: { chartMounts } });
const { text } = lullOn(cluster);

const aConfigMap = (name: string, data: object) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: inSystem(name),
  data,
});
const mounting = (...mounts: string[]) => mounts.flatMap((mount) => ["--mount-chart", mount]);

it("mounts each ConfigMap read-only below CHART_HOME, in tenancy's Service alone", async () => {
  const flags = [...mounting("shop/templates=b.c", "shop=a"), "--set", "CHART_HOME=/srv/charts/", "--no-crds"];
  const objects = parseAllDocuments((await lull(["manifests", ...flags])).stdout).map((each) => each.toJS());
  const [service, ...others] = objects.filter(({ spec }) =>
    spec?.template?.spec.volumes.some((each) => each.configMap),
  );
  const {
    volumes: [, , ...volumes],
    containers,
  } = service.spec.template.spec;

  expect([service.metadata.name, others]).toEqual(["tenancy", []]);
  expect(volumes.map(({ configMap }) => configMap)).toEqual([{ name: "a" }, { name: "b.c" }]);
  expect(containers[0].volumeMounts.slice(2)).toEqual([
    { name: volumes[0].name, mountPath: "/srv/charts/shop", readOnly: true },
    { name: volumes[1].name, mountPath: "/srv/charts/shop/templates", readOnly: true },
  ]);
});

it.each([
  ["shop", "--mount-chart takes NAME=CONFIGMAP"],
  ["../etc=a", `--mount-chart: "../etc" is not a chart's name`],
])("refuses %s", async (mount, cause) => {
  expect(await lull(["manifests", ...mounting(mount)])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(cause),
  });
});

it("renders a chart from ConfigMaps with multi-tenancy-operator's keys, and never from a part of one", async () => {
  const demo = structuredClone(demoObjectsOf(tenancy));
  const controller = demo.at(-1);
  controller.spec.tenancies = [{ namespace: "hello-live", charts: [{ chartName: "shop" }, { chartName: "hello" }] }];
  const page = `apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data: {text: {{ include "greeting" . }}, file: {{ .Template.Name }} }`;
  const templates = aConfigMap("shop-templates", {
    helpers: '{{ define "greeting" }}{{ .Values.greeting }}{{ end }}',
    notes: "This is: no: manifest",
    page,
  });
  // Only the commands reconcile: the stand-in for Knative mounts nothing.
  cluster.dev.broker.transit = () => [];
  await cluster.apply([
    aConfigMap("shop", { chart: "apiVersion: v1\nname: shop\nversion: dev", values: "greeting: hi", ignore: "*.bak" }),
    templates,
    ...demo,
  ]);
  const root = "controller/hello-team/hello";
  const at = { namespace: "hello-live", name: "shop" };
  await expect.poll(() => text(["plan", root])).toContain("hello-live/shop");

  await text(["reconcile", root, "--local"]);
  const stored = await cluster.get(ConfigMap, at);
  expect(stored.data).toEqual({ text: "hi", file: "shop/templates/page.yaml" });
  expect(await cluster.list(ConfigMap, { namespace: at.namespace })).toContainEqual(
    expect.objectContaining({ metadata: expect.objectContaining({ name: expect.stringContaining("hello") }) }),
  );

  await cluster.delete(ConfigMap, placeOf(templates));
  await text(["reconcile", root, "--local"]);
  expect(await cluster.get(ConfigMap, at)).toEqual(stored);
});
