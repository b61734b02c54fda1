import { type ClusterAccess, compareText, type Deadline } from "../../../shared/index.ts";
import { type Release, settingsOf } from "../spec.ts";
import { type Chart, STAND_IN_VERSION } from "./charts.ts";
import { type HelmCommand, runHelm } from "./run.ts";

export interface Templating {
  release: Release;
  chart: Chart;
  isUpgrade: boolean;
  /** The user to impersonate. */
  as: string;
  cluster: ClusterAccess;
}

/** Runs `helm template`, and gives the manifests that it prints. */
export function template({ release, chart, isUpgrade, as, cluster }: Templating, deadline: Deadline): Promise<string> {
  const connection = connectionTo(cluster);
  const settings = Object.entries(settingsOf(release)).sort(([a], [b]) => compareText(a, b));
  const args = [
    ...["template", release.releaseName, chart.path, `--namespace=${release.namespace}`],
    ...["--dry-run=server", "--take-ownership", "--skip-tests", `--kube-as-user=${as}`, ...connection.args],
    // The API server checks each apply anyway, and loading its schemas would be half of helm's work.
    "--disable-openapi-validation",
    ...(isUpgrade ? ["--is-upgrade"] : []),
    // Helm would fetch any URL that the schema refers to.
    ...(release.spec.source?.configMap ? ["--skip-schema-validation"] : []),
    "--values=values.json",
    ...settings.map(([key, value]) => `--set-string=${key}=${value}`),
  ];
  const files = new Map([
    ...chart.files,
    ...(connection.files ?? []),
    ["values.json", JSON.stringify(release.spec.values ?? {})],
  ]);
  return runHelm({ args, files, environment: connection.environment }, deadline, (output) =>
    chart.version ? output.split(STAND_IN_VERSION).join(chart.version) : output,
  );
}

const NO_CLUSTER =
  /^(cluster reachability check failed|kubernetes cluster unreachable|could not get .* from Kubernetes)/i;
const CHECKING_OBJECTS = /^unable to (continue with install|build kubernetes objects)/;
const TRANSIENT =
  /too many requests|time allotted|allotted timeout|provide credentials|etcdserver: |connection re(fused|set)/i;

/** Says whether a retry could mend helm's error. Only its opening words count, since a template can print anything. */
export function blamesApiServer(complaint: string): boolean {
  return NO_CLUSTER.test(complaint) || (CHECKING_OBJECTS.test(complaint) && TRANSIENT.test(complaint));
}

/** Rejects if helm cannot even load the chart. */
export function load({ path, files }: Chart, deadline: Deadline): Promise<void> {
  return runHelm({ args: ["show", "chart", path], files }, deadline, () => {});
}

/** Gives helm a kubeconfig, even in a pod: client-go does not impersonate if it finds the ServiceAccount by itself. */
function connectionTo(cluster: ClusterAccess): HelmCommand {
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
