import { type runtime, util } from "lull";
import { type Release, settingsOf } from "../spec.ts";
import { type Chart, laidOut, STAND_IN_VERSION } from "./charts.ts";
import { type Helm2Values, helm2Template, isHelm2Chart, needsHelm2 } from "./helm2.ts";
import { type Document, documentsOf } from "./manifests.ts";
import { isProbe, type Probed, probedIn, withProbe } from "./probe.ts";
import { type HelmCommand, HelmError, runHelm } from "./run.ts";
import { takeRoom } from "./turns.ts";
import type { Values } from "./values.ts";

export interface Templating {
  release: Release;
  chart: Chart;
  values: Values;
  revision: number;
  isUpgrade: boolean;
  printsCrds?: boolean;
  helm2?: Helm2Values;
  /** Renders without the cluster, and so without making objects of the documents. */
  isOffline?: boolean;
  /** The user to impersonate. */
  as: string;
  /** That user's groups. With none, the API server chooses them. */
  groups: string[];
  cluster: runtime.ClusterAccess;
}

/** Runs `helm template`, and gives the documents that it prints. */
export async function template(
  templating: Templating,
  signal: AbortSignal,
): Promise<{ documents: Document[]; probed: Probed }> {
  const { chart, helm2 } = templating;
  const run = async (each: Templating): Promise<string> =>
    runHelm({ ...(await commandFor(each)), takeRoom: () => takeRoom(signal) }, signal);
  const output = await run(templating).catch((error: unknown) => {
    if (helm2 || !(error instanceof HelmError && needsHelm2(error.message) && isHelm2Chart(chart))) throw error;
    return run({ ...templating, helm2: "added" });
  });
  const { version } = chart;
  const documents = documentsOf(version ? output.split(STAND_IN_VERSION).join(version) : output);
  return { documents: documents.filter((each) => !isProbe(each)), probed: probedIn(documents.find(isProbe)?.text) };
}

async function commandFor(templating: Templating): Promise<HelmCommand> {
  const { release, chart, values, revision, isUpgrade, printsCrds = false, helm2, as, groups, cluster } = templating;
  const connection = connectionTo(cluster);
  const ofHelm2 = helm2 && helm2Template(helm2, release.spec.namespacePolicy === "Preserve");
  const { path, files } = await laidOut({ ...chart, tree: withProbe(chart.tree, revision, printsCrds, ofHelm2) });
  const given = valuesFor(values, release);
  const args = [
    ...["template", release.releaseName, path, `--namespace=${release.namespace}`],
    ...[`--dry-run=${templating.isOffline ? "client" : "server"}`, "--take-ownership", ...connection.args],
    `--kube-as-user=${as}`,
    // The API server checks each apply anyway, and loading its schemas would be half of helm's work.
    "--disable-openapi-validation",
    // For an install, helm would look for the objects in the namespace that the operator gave to the templates.
    ...(isUpgrade || helm2 === "operator" ? ["--is-upgrade"] : []),
    ...given.args,
  ];
  return {
    args,
    files: new Map([...files, ...(connection.files ?? []), given.file]),
    // Helm would send a group twice if it came as a flag.
    environment: { ...connection.environment, HELM_KUBEASGROUPS: groups.join(",") },
  };
}

function valuesFor(values: Values, release: Release): { args: string[]; file: [string, string] } {
  const settings = Object.entries(settingsOf(release)).sort(([a], [b]) => util.compareText(a, b));
  // Helm reads the values as YAML, which does not allow these characters as they are.
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const json = JSON.stringify(values).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
  return {
    args: ["--values=values.json", ...settings.map(([key, value]) => `--set-string=${key}=${value}`)],
    file: ["values.json", json],
  };
}

/** Has helm lay a release's settings over these values, since only helm knows its syntax for them. */
export async function withSettings(values: Values, release: Release, signal: AbortSignal): Promise<Values> {
  if (Object.keys(settingsOf(release)).length === 0) return values;
  const { args, file } = valuesFor(values, release);
  const files = new Map([
    ["printer/Chart.yaml", "{apiVersion: v2, name: printer, version: 1.0.0}"],
    ["printer/templates/print.yaml", "#={{ toJson .Values | b64enc }}"],
    file,
  ]);
  const output = await runHelm({ args: ["template", "printer", "./printer", ...args], files }, signal);
  return JSON.parse(Buffer.from(/^#=(.*)/m.exec(output)?.[1] ?? "", "base64").toString());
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
export async function load(chart: Chart, signal: AbortSignal): Promise<void> {
  const { path, files } = await laidOut(chart);
  await runHelm({ args: ["show", "chart", path], files }, signal);
}

/** Gives helm a kubeconfig, even in a pod: client-go does not impersonate if it finds the ServiceAccount by itself. */
function connectionTo(cluster: runtime.ClusterAccess): HelmCommand {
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
  // A pod's HTTPS_PROXY is for the world outside, and this run of helm calls only the API server.
  const environment = { NO_PROXY: "*" };
  return { args: ["--kubeconfig=kubeconfig"], files: new Map([["kubeconfig", JSON.stringify(config)]]), environment };
}
