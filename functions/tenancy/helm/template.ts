import { type ClusterAccess, compareText } from "../../../shared/index.ts";
import type { Release } from "../spec.ts";
import { type Chart, STAND_IN_VERSION } from "./charts.ts";
import { type Budget, type Command, runHelm } from "./run.ts";

export interface Templating {
  release: Release;
  chart: Chart;
  isUpgrade: boolean;
  /** The user to impersonate. */
  as: string;
  cluster: ClusterAccess;
}

/** A release's manifests, as helm prints them. */
export function template({ release, chart, isUpgrade, as, cluster }: Templating, budget: Budget): Promise<string> {
  const connection = connectionTo(cluster);
  const settings = Object.entries(release.settings).sort(([a], [b]) => compareText(a, b));
  const args = [
    ...["template", release.releaseName, chart.path, `--namespace=${release.namespace}`],
    ...["--dry-run=server", "--take-ownership", "--skip-tests", `--kube-as-user=${as}`, ...connection.args],
    // The apply is checked by the server anyway, and loading its schemas would be half of helm's work.
    "--disable-openapi-validation",
    ...(isUpgrade ? ["--is-upgrade"] : []),
    // Helm would fetch any URL that the schema refers to.
    ...(release.source?.configMap ? ["--skip-schema-validation"] : []),
    "--values=values.json",
    ...settings.map(([key, value]) => `--set-string=${key}=${value}`),
  ];
  const files = new Map([
    ...chart.files,
    ...(connection.files ?? []),
    ["values.json", JSON.stringify(release.values ?? {})],
  ]);
  return runHelm({ args, files, environment: connection.environment }, budget, (output) =>
    chart.version ? output.split(STAND_IN_VERSION).join(chart.version) : output,
  );
}

const NO_CLUSTER =
  /^(cluster reachability check failed|kubernetes cluster unreachable|could not get .* from Kubernetes)/i;
const CHECKING_OBJECTS = /^unable to (continue with install|build kubernetes objects)/;
const PASSING =
  /too many requests|time allotted|allotted timeout|provide credentials|etcdserver: |connection re(fused|set)/i;

/** Whether helm failed for a reason that a retry could mend. Only its own opening words count: a template can say anything. */
export function blamesApiServer(complaint: string): boolean {
  return NO_CLUSTER.test(complaint) || (CHECKING_OBJECTS.test(complaint) && PASSING.test(complaint));
}

/** Rejects if helm cannot even load the chart. */
export function load({ path, files }: Chart, budget: Budget): Promise<void> {
  return runHelm({ args: ["show", "chart", path], files }, budget, () => {});
}

/** In a pod helm gets a kubeconfig too: left to find the ServiceAccount itself, client-go does not impersonate. */
function connectionTo(cluster: ClusterAccess): Command {
  if ("kubeconfig" in cluster) {
    const args = cluster.context ? [`--kube-context=${cluster.context}`] : [];
    return { args, environment: { KUBECONFIG: cluster.kubeconfig } };
  }
  const name = "pod";
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster: { server: cluster.server, "certificate-authority": cluster.caFile } }],
    users: [{ name, user: { tokenFile: cluster.tokenFile } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
  return { args: ["--kubeconfig=kubeconfig"], files: new Map([["kubeconfig", JSON.stringify(config)]]) };
}
