import type { Release } from "../spec.ts";
import type { Tree } from "./archive.ts";
import type { Chart } from "./charts.ts";
import type { SourcedManifest } from "./manifests.ts";

/* Helm 2 gave a chart other built-in values than Helm 4 does. The probe sets them, before any template of the chart runs. */

/** `added` has only the values that Helm 4 lacks. `operator` has all that multi-tenancy-operator gave to each render. */
export type Helm2Values = "added" | "operator";

/** The operator gave this as `.Release.Namespace`, and then put each object into the tenancy's namespace. */
const OPERATOR_NAMESPACE = "default";

const TILLER_VERSION = "v2.16.3";
const ACTION = /\{\{.*?\}\}/gs;
const CLOCK = /(?<=[\s({|-])now(?=[\s)|}])|(?<=[\s({|-])\$?\.Release\.Time(?![\w.])/g;
const SECONDS = /(?<=[\s({|-])\$?\.Release\.Time\.Seconds\b/g;
/** Each part of this time differs from the present one, from the year to the second. */
const OTHER_TIME = '(dateModify "-9601h1m1s" now)';

/** Says whether Helm 2 could load the chart. */
export function isHelm2Chart({ tree }: Chart): boolean {
  const file = tree.get("Chart.yaml");
  const description = file instanceof Uint8Array ? new TextDecoder().decode(file) : "";
  return !/(^\uFEFF?|[{,]\s*)["']?apiVersion["']?\s*:\s*["']?v[2-9]/m.test(description);
}

/** Says whether helm has failed on a value that only Helm 2 has. */
export function needsHelm2(complaint: string): boolean {
  return /Release\.Time\b|\.TillerVersion\b/.test(complaint);
}

/** Gives the template that sets the values. Under `Preserve` the namespace stays true, since it places the objects. */
export function helm2Template(values: Helm2Values, preservesNamespaces: boolean): string {
  const ofOperator = { Service: "Tiller", Revision: 0, IsInstall: true, IsUpgrade: false };
  const release = { ...ofOperator, ...(!preservesNamespaces && { Namespace: OPERATOR_NAMESPACE }) };
  const settings = Object.entries(values === "operator" ? release : {}).map(
    ([key, value]) => `{{- $_ := set .Release "${key}" ${JSON.stringify(value)} }}`,
  );
  return `${settings.join("\n")}
{{- $time := now }}
{{- $_ := set .Release "Time" (dict "Seconds" $time.Unix "Nanos" $time.Nanosecond) }}
{{- $all := .Capabilities }}
{{- $kube := $all.KubeVersion }}
{{- $version := dict "Version" $kube.Version "GitVersion" $kube.Version "Major" $kube.Major "Minor" $kube.Minor }}
{{- $capabilities := dict "APIVersions" $all.APIVersions "KubeVersion" $version "HelmVersion" $all.HelmVersion }}
{{- $_ := set $capabilities "TillerVersion" (dict "SemVer" "${TILLER_VERSION}") }}
{{- define "lull.capabilities" }}
{{- $_ := set (first .) "Capabilities" (last .) }}
{{- range (first .).Subcharts }}{{ template "lull.capabilities" (list . (last $)) }}{{ end }}
{{- end }}
{{- template "lull.capabilities" (list . $capabilities) }}
`;
}

/** Takes the operator's `.Release.Namespace` out of the manifests, since it does not say where they belong. */
export function withoutOperatorNamespace(manifests: SourcedManifest[], { spec }: Release): SourcedManifest[] {
  if (spec.namespacePolicy === "Preserve") return manifests;
  return manifests.map(({ source, body }) => {
    const { namespace, ...metadata } = body.metadata;
    return { source, body: namespace === OPERATOR_NAMESPACE ? { ...body, metadata } : body };
  });
}

/** Makes the templates read another time. A value that comes from the clock then differs, even if it is only a date. */
export function withOtherTime(tree: Tree): Tree {
  const entries = [...tree].map(([path, content]): [string, Uint8Array | Tree] => {
    if (content instanceof Map) return [path, withOtherTime(content)];
    if (!/(^|\/)templates\//.test(path)) return [path, content];
    const text = Buffer.from(content).toString("latin1");
    const moved = text.replace(ACTION, (action) =>
      action.replace(CLOCK, OTHER_TIME).replace(SECONDS, `${OTHER_TIME}.Unix`),
    );
    return [path, Buffer.from(moved, "latin1")];
  });
  return new Map(entries);
}
