import type { Kind, Obj } from "lull/kinds";
import { Bundle } from "../../functions/bundle-state/api.ts";
import { NodeUnit } from "../../functions/sites/unit/api.ts";
import { Controller } from "../../functions/tenancy/api.ts";
import { PING_EVENT } from "../../shared/api/install.ts";
import { addNodes, aNode, aUnit } from "../e2e/sites/objects.ts";
import { aChartMap, aController, aPage, example, fromConfigMap } from "../e2e/tenancy/objects.ts";
import type { TestCluster } from "../support/cluster.ts";
import { aBundle, aLargeService, aPod, times } from "./fixtures.ts";

/** What one tenant or caller brings to a function. */
export interface HeavyInput {
  name: string;
  /** The objects, all in this one namespace but for a Controller's. */
  objects?(namespace: string): object[];
  /** Keeps the function at work on the input. It is called again and again, and is a sweep unless given. */
  repeat?(cluster: TestCluster): Promise<unknown>;
}

export interface Subject {
  fn: string;
  /** The container's limit. */
  mebibytes: number;
  prepare(cluster: TestCluster, namespace: string): Promise<unknown>;
  /** Another tenant's new root. */
  kind: Kind<Obj>;
  root(namespace: string, name: string): Obj;
  inputs: HeavyInput[];
}

const BIG = { app: "big" };
const selectingBig = (namespace: string, name: string) => ({
  ...aBundle(namespace, name),
  spec: { selector: { matchLabels: BIG } },
});
const annotatedPages = (namespace: string, count: number, annotations: object) =>
  times(count).map((i) => ({ ...aPage(""), metadata: { namespace, name: `m-${i}`, labels: BIG, annotations } }));
const SIX_AT_ONCE = `[${"{},".repeat(1_300_000)}{}]`;

const bundleState: Subject = {
  fn: "bundle-state",
  mebibytes: 256,
  prepare: (cluster, namespace) => cluster.apply(annotatedPages(namespace, 1, {})),
  kind: Bundle,
  root: selectingBig,
  inputs: [
    {
      name: "100 bundles with a status of 1 MiB",
      objects: (namespace) => [
        ...times(4).map((i) => aLargeService(namespace, `s-${i}`, BIG)),
        ...times(100).map((i) => selectingBig(namespace, `b-${i}`)),
      ],
    },
    {
      name: "500 members with a last-applied annotation of 100 kB",
      objects: (namespace) => [
        ...annotatedPages(namespace, 500, { "kubectl.kubernetes.io/last-applied-configuration": "x".repeat(100_000) }),
        selectingBig(namespace, "b"),
      ],
    },
    {
      name: "200 members with an annotation of 250 kB",
      objects: (namespace) => [
        ...annotatedPages(namespace, 200, { note: `💤${"x".repeat(250_000)}` }),
        selectingBig(namespace, "b"),
      ],
    },
    {
      name: "12 bundles past a pass's memory",
      objects: (namespace) => [
        ...times(200).map((i) => aLargeService(namespace, `s-${i}`, BIG)),
        ...times(12).map((i) => selectingBig(namespace, `b-${i}`)),
      ],
    },
    {
      name: "six bodies of 4 MB at once",
      repeat(cluster) {
        const headers = { "ce-specversion": "1.0", "ce-id": "1", "ce-source": "bench", "ce-type": PING_EVENT };
        const request = {
          method: "POST",
          headers: { ...headers, "content-type": "application/json" },
          body: SIX_AT_ONCE,
        };
        return Promise.allSettled(times(6).map(async () => (await cluster.fetch("bundle-state", "/", request)).text()));
      },
    },
  ],
};

const LARGE_PAGES = `{{- range $i := until 15 }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: "p-{{ $i }}"}, data: {a: {{ repeat 800000 "x" }} }}
{{- end }}`;
const NEWLINES = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: big}\n{{ repeat 2000000 "\\n" }}\ndata: {a: b}';

const tenancy: Subject = {
  fn: "tenancy",
  mebibytes: 512,
  async prepare(cluster) {
    await cluster.apply(example("applier-rbac.yaml"));
    await cluster.apply([aChartMap("small", [aPage("{{ .Release.Name }}")])]);
  },
  kind: Controller,
  root: (namespace, name) => aController(name, { [namespace]: [fromConfigMap("small", {}, { releaseName: name })] }),
  inputs: [
    {
      name: "8 tenancies of a chart that renders 12 MB",
      objects: () => [
        aChartMap("large", [LARGE_PAGES]),
        ...["a", "b"].map((name) =>
          aController(name, Object.fromEntries(times(4).map((i) => [`${name}-${i}`, [fromConfigMap("large")]]))),
        ),
      ],
    },
    {
      name: "a chart that prints 2,000,000 empty lines",
      objects: (namespace) => [
        aChartMap("lines", [NEWLINES]),
        aController("lines", { [namespace]: [fromConfigMap("lines")] }),
      ],
    },
    {
      name: "48 Controllers of 500 tenancies, with no rights",
      objects: (namespace) =>
        times(48).map((c) => {
          const names = times(500).map((i) => `t-${c}-${i}-`.padEnd(63, "x"));
          return aController(`c-${c}`, Object.fromEntries(names.map((name) => [name, []])), {}, namespace);
        }),
    },
  ],
};

const sites: Subject = {
  fn: "sites",
  mebibytes: 256,
  async prepare(cluster) {
    await addNodes(cluster, [aNode("edge")]);
    await cluster.apply([aUnit("east", { nodes: ["edge"] })]);
  },
  kind: NodeUnit,
  root: (_namespace, name) => aUnit(name, { nodes: ["edge"] }),
  inputs: [
    {
      name: "100 published Services over 20 Pods of 250 kB",
      objects: (namespace) => [
        ...times(20).map((i) => {
          const pod = aPod(namespace, `p-${i}`, BIG);
          return { ...pod, metadata: { ...pod.metadata, annotations: { note: "x".repeat(250_000) } } };
        }),
        ...times(100).map((i) => ({
          apiVersion: "v1",
          kind: "Service",
          metadata: { namespace, name: `s-${i}`, labels: { "lull.dev/site-hosts": "true" } },
          spec: { clusterIP: "None", selector: BIG },
        })),
      ],
    },
  ],
};

export const SUBJECTS = [bundleState, tenancy, sites];
