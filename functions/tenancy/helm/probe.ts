import { ReleaseError } from "../failure.ts";
import { listFiles, type Tree } from "./archive.ts";

/*
 * `helm template` always gives the revision 1. So lull adds one template to the chart, the probe, which sets the true
 * one: all templates share `.Release`, and the deepest path runs first. The probe also prints what helm has loaded.
 */

export interface Probed {
  version: string;
  /** The files under `crds/`, of the chart and of the subcharts that are enabled. */
  crds: { path: string; text: string }[];
}

const PROBE_FILE = "lull-probe.yaml";

/** Adds the probe. It prints the text of the CRDs only if asked to. `more` is a template that sets further values. */
export function withProbe(tree: Tree, revision: number, printsCrds: boolean, more = ""): Tree {
  const depth = listFiles(tree).reduce((most, { path }) => Math.max(most, path.split("/").length), 0);
  const probe = `{{- $_ := set .Release "Revision" ${revision} }}${more}
{{- define "lull.crds" }}
{{- range $path, $_ := .Files.Glob "crds/**" }}{{ if regexMatch "(?i)[.](ya?ml|json)$" $path }}
#crd={{ print $.Chart.Name "/" $path | b64enc }},${printsCrds ? "{{ $.Files.Get $path | b64enc }}" : ""}
{{- end }}{{ end }}
{{- range .Subcharts }}{{ template "lull.crds" . }}{{ end }}
{{- end }}
#version={{ .Chart.Version | b64enc }}
{{- template "lull.crds" . }}
`;
  return new Map([...tree, [`templates/${"lull/".repeat(depth)}${PROBE_FILE}`, Buffer.from(probe)]]);
}

export function isProbe({ source }: { source: string }): boolean {
  return source.endsWith(`/lull/${PROBE_FILE}`);
}

export function probedIn(text: string | undefined): Probed {
  if (text === undefined)
    throw new ReleaseError(
      "RenderFailed",
      `.helmignore must not match templates/lull/ or ${PROBE_FILE}, which lull adds`,
    );
  const decoded = (encoded = ""): string => Buffer.from(encoded, "base64").toString();
  const crds = [...text.matchAll(/^#crd=(.*),(.*)/gm)].map(([, path, file]) => ({
    path: decoded(path),
    text: decoded(file),
  }));
  return { version: decoded(/^#version=(.*)/m.exec(text)?.[1]), crds };
}
