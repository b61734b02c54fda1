import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseObjects } from "../../../cli/yaml.ts";
import { mountConfigMap } from "../../../functions/tenancy/testing/kubelet.ts";
import { groupBy } from "../../../shared/util/values.ts";
import type { TestCluster } from "../../support/cluster.ts";
import { scratchFolder } from "../../support/lull.ts";
import { writeChart } from "./feature-charts.ts";
import { helmIn } from "./registries.ts";

/* Stands in for multi-tenancy-operator, which renders with Helm 2's library and creates each document as it is. */

export const OPERATOR = "multi-tenancy-operator";
type Files = Record<string, string>;

/** What its templates saw, where Helm 4 has something else. */
const BUILT_INS = {
  ".Release.Service": '"Tiller"',
  ".Release.Namespace": '"default"',
  ".Release.Revision": "0",
  ".Release.Time.Seconds": "1600000000",
  ".Release.Time": '(toDate "2006" "2020")',
  ".Capabilities.TillerVersion.SemVer": '"v2.16.3"',
  ".Chart.Version": '"dev"',
  "version: dev": "version: 1.0.0",
};

export function readChart(folder: string): Files {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

/** Lays a chart out as `--mount-chart` has it mounted: a ConfigMap for each folder. */
export function mountChart(folder: string, files: Files) {
  for (const [path, inside] of groupBy(Object.entries(files), ([path]) => dirname(path)))
    mountConfigMap(join(folder, path), Object.fromEntries(inside.map(([file, text]) => [basename(file), text])));
}

/** Installs an entry of a Controller, and gives its line in the operator's status. */
export async function operatorInstall(cluster: TestCluster, namespace: string, entry, files: Files) {
  const { chartName, releaseName, settings } = entry;
  const folder = scratchFolder();
  const asHelm2 = (text: string) => Object.entries(BUILT_INS).reduce((all, [a, b]) => all.replaceAll(a, b), text);
  writeChart(folder, Object.fromEntries(Object.entries(files).map(([path, text]) => [path, asHelm2(text)])));
  const flags = settings.map(({ key, value }) => `--set-string=${key}=${value}`);
  const manifest = await helmIn(cluster, folder, "template", releaseName ?? namespace, ".", ...flags);
  const items = parseObjects(manifest, chartName).map((each) => ({
    ...each,
    metadata: { ...each.metadata, namespace },
  }));
  const list = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  await cluster.kubectl(["create", `--field-manager=${OPERATOR}`, "--validate=false", "-f", "-"], list);
  return {
    chartName: releaseName ? `${chartName}(${releaseName})` : chartName,
    settingMap: Object.fromEntries(settings.map(({ key, value }) => [key, value])),
  };
}

/** A chart of Helm 2's time, with a random password in four places. */
export const SHOP: Files = {
  "Chart.yaml": "name: shop\nversion: dev\n",
  "values.yaml": "tag: '1'\nport: 80\ndebug: 'on'\n",
  "charts/cache/Chart.yaml": "name: cache\nversion: 1.0.0\n",
  "charts/cache/templates/page.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: cache}
data:
  tiller: {{ .Capabilities.TillerVersion.SemVer }}
  hasCore: "{{ .Capabilities.APIVersions.Has "v1" }} {{ hasPrefix "v1." .Capabilities.KubeVersion.GitVersion }}"
`,
  "templates/all.yaml": `{{- $password := print "p" (randAlphaNum 12) }}
apiVersion: v1
kind: Secret
metadata: {name: db, namespace: {{ .Release.Namespace }} }
stringData: {password: {{ $password }} }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: app
  labels: {heritage: {{ .Release.Service }}, chart: shop-{{ .Chart.Version }} }
data:
  url: postgres://app:{{ $password }}@db
  release: "{{ .Release.Namespace }} {{ .Release.Revision }} {{ .Release.IsInstall }}"
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: NodePort
  selector: {app: web}
  ports: [{name: http, port: {{ .Values.port }} }]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector:
    matchLabels: {app: web, heritage: {{ .Release.Service }} }
  template:
    metadata:
      labels: {app: web, heritage: {{ .Release.Service }} }
      annotations:
        deployed: "{{ .Release.Time.Seconds }}"
        year: "{{ .Release.Time | date "2006" }}"
    spec:
      containers:
        - name: web
          image: web:{{ .Values.tag }}
          args: [--password, {{ $password }}]
          ports: [{containerPort: 80}]
          resources: {requests: {cpu: 0.01}}
          env:
            - {name: PASSWORD, value: {{ $password }} }
            {{- if .Values.debug }}
            - {name: DEBUG, value: "on"}
            {{- end }}
            - {name: MODE, value: a}
            - {name: MODE, value: b}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 0
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: db, image: "db:{{ .Values.tag }}"}]
      volumes: [{name: scratch, emptyDir: {}}]
  volumeClaimTemplates:
    - metadata:
        name: data
        labels: {heritage: {{ .Release.Service }} }
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate-{{ .Release.Revision }} }
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: migrate}]
`,
};
