import { Secret } from "lull/kinds";
import { packagePath } from "../../../cli/paths.ts";
import { readObjects } from "../../../cli/yaml.ts";
import { Controller } from "../../../functions/tenancy/api.ts";
import type { TestCluster } from "../../support/cluster.ts";

/** Where applier-rbac.yaml lets Controllers do anything. */
export const HOME = "multi-tenancy";
export const APPLIER = `system:serviceaccount:${HOME}:lull-applier`;

export const example = (file: string) => readObjects(packagePath(`functions/tenancy/examples/${file}`));
export const at = (name: string, namespace = HOME) => ({ namespace, name });

/** `aChart("hello", { replicas: "2" })`. */
export function aChart(chartName: string, settings: Record<string, string> = {}, more: object = {}) {
  return { chartName, settings: Object.entries(settings).map(([key, value]) => ({ key, value })), ...more };
}

export function fromConfigMap(name: string, settings: Record<string, string> = {}, more: object = {}) {
  return aChart(name, settings, { source: { configMap: { name } }, ...more });
}

/** `tenancies` gives each namespace's charts. */
export function aController(name: string, tenancies: Record<string, object[]>, more: object = {}, namespace = HOME) {
  const spec = { tenancies: Object.entries(tenancies).map(([namespace, charts]) => ({ namespace, charts })), ...more };
  return { apiVersion: Controller.apiVersion, kind: Controller.kind, metadata: { name, namespace }, spec };
}

/** A ConfigMap that holds a chart. A template is text, or an object. */
export function aChartMap(name: string, templates: (string | object)[], more: Record<string, string> = {}) {
  const text = templates.map((each) => (typeof each === "string" ? each : JSON.stringify(each))).join("\n---\n");
  const data = {
    "Chart.yaml": `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
    "templates__all.yaml": text,
    ...more,
  };
  return { apiVersion: "v1", kind: "ConfigMap", metadata: at(name), data };
}

export function aPage(name: string, data: Record<string, string> = {}, annotations: Record<string, string> = {}) {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name, annotations }, data };
}

/** The simulated kubelet leaves its pod Pending if it is `held`, since there is no such Node. */
export function aHookJob(name: string, annotations: Record<string, string>, held = false) {
  const containers = [{ name: "hook", image: "busybox:1.36" }];
  const spec = { restartPolicy: "Never", containers, ...(held && { nodeSelector: { pool: "none" } }) };
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name, annotations },
    spec: { backoffLimit: 0, template: { spec } },
  };
}

/** The Controller of features.yaml under another name, which is its tenancy's too. */
export function aFeaturesController(name: string, settings: Record<string, string> = { extra: "yes" }) {
  return aController(name, {
    [name]: [aChart("features", settings, { source: { configMap: { name: "features-chart" } } })],
  });
}

export function entryOf(root: Controller, namespace: string) {
  return root.status?.updatedTenancies?.find((entry) => entry.namespace === namespace);
}

/** The state of each release, by `namespace/chart`. */
export function statesOf(root: Controller) {
  return Object.fromEntries(
    (root.status?.updatedTenancies ?? []).flatMap(({ namespace, chartMessages }) =>
      chartMessages.map(({ chartName, state }) => [`${namespace}/${chartName}`, state]),
    ),
  );
}

export function recordsOf(cluster: TestCluster, { metadata }: Controller) {
  return cluster.list(Secret, {
    namespace: metadata.namespace,
    labels: { matchLabels: { "lull.dev/controller-uid": metadata.uid } },
  });
}

/** A namespace that an earlier pass made restarts the source, which would lose this Controller's event. */
async function applyHeard(cluster: TestCluster, controller: object) {
  await cluster.until("the source to listen", () => cluster.dev.sources.isListening());
  await cluster.apply([controller]);
}

/** Applies a Controller, and waits until it is Ready or has this reason. */
export async function install(
  cluster: TestCluster,
  controller: ReturnType<typeof aController>,
  reason?: string,
  timeoutMs?: number,
) {
  await applyHeard(cluster, controller);
  return cluster.waitFor(Controller, controller.metadata, reason, "Ready", timeoutMs);
}

/** Waits until every tenancy has been visited for the present spec and nothing is under way, ready or not. */
export async function synced(cluster: TestCluster, controller: ReturnType<typeof aController>, timeoutMs?: number) {
  await applyHeard(cluster, controller);
  return cluster.until(
    `Controller ${controller.metadata.name} to be synced`,
    async () => {
      const root = await cluster.get(Controller, controller.metadata);
      const busy = Object.values(statesOf(root)).some((state) => state === "Progressing" || state === "Removing");
      return root.status?.observedGeneration === root.metadata.generation && !busy ? root : undefined;
    },
    timeoutMs,
  ) as Promise<Controller>;
}

/** The API calls that helm has made. */
export function helmCalls(cluster: TestCluster) {
  return cluster.proxy.calls.filter(({ headers }) => headers["user-agent"] !== "lull-tenancy");
}

/** Deletes every Controller and leaves its objects, so that a later sweep has only its own test's to visit. */
export async function forgetControllers(cluster: TestCluster) {
  cluster.restoreTransit();
  await cluster.settled();
  for (const { metadata, spec } of await cluster.list(Controller)) {
    if (spec) await cluster.patch(Controller, metadata, { spec: { deletionPolicy: "Orphan" } });
    await cluster.delete(Controller, metadata);
  }
  await cluster.until("the Controllers to go", async () => (await cluster.list(Controller)).length === 0);
}
