import { gunzipSync } from "node:zlib";
import { Deployment, type Obj, Secret, whyNotRolledOut } from "lull/kinds";
import type { TestCluster } from "../../support/cluster.ts";
import { aChartMap, aController, fromConfigMap, HOME } from "./objects.ts";

/** A chart of one Deployment. With the value `pool`, its Pod waits for a Node that has that label. */
export const appChart = aChartMap("app", [
  `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  replicas: {{ dig "replicas" 1 .Values.AsMap }}
  selector: {matchLabels: {app: {{ .Release.Name }} } }
  template:
    metadata: {labels: {app: {{ .Release.Name }} } }
    spec:
      containers: [{name: app, image: {{ .Values.image }} }]
      {{- with .Values.pool }}
      nodeSelector: {pool: {{ . }} }
      {{- end }}
`,
]);

export const anApp = (releaseName: string, values: object, more: object = {}) =>
  fromConfigMap("app", {}, { releaseName, values, ...more });

/** A Controller that gives each of these namespaces the release `web`. */
export function aFleet(name: string, namespaces: string[], values: object, more: object = {}) {
  const tenancies = namespaces.map((namespace) => ({ namespace }));
  return aController(name, {}, { tenancies, charts: [anApp("web", values)], ...more });
}

export const imageOf = (deployment: Deployment): string => deployment.spec.template.spec.containers[0].image;

const versionOf = ({ metadata }: Obj) => Number(metadata.resourceVersion);
const decoded = (text: string) => Buffer.from(text, "base64");

/**
 * Watches the tenancies of an `aFleet`. One counts as unavailable from when its record gets a further revision until its
 * Deployment has rolled that out. `history()` gives the most that were at once, and each upgrade as `namespace image`.
 */
export async function watchRollout(cluster: TestCluster, namespaces: string[], signal?: AbortSignal) {
  const tenancyOf = ({ kind, metadata }: Obj) =>
    (kind === Secret.kind ? metadata.annotations?.["lull.dev/tenancy"] : metadata.namespace) ?? "";
  const isWatched = (object: Obj) => namespaces.includes(tenancyOf(object));
  const seen: Obj[] = [];
  const note = (change: string, object: Obj) => {
    if (change !== "delete" && isWatched(object)) seen.push(object);
  };
  await cluster.watch(Secret, note, { namespace: HOME, signal });
  await cluster.watch(Deployment, note, { signal });

  async function history() {
    const live = [...(await cluster.list(Secret, { namespace: HOME })), ...(await cluster.list(Deployment))];
    const isSeen = (object: Obj) =>
      seen.some((each) => each.metadata.uid === object.metadata.uid && versionOf(each) >= versionOf(object));
    await cluster.until("the watches to catch up", () => live.filter(isWatched).every(isSeen));

    const revisions = new Map<string, number>();
    const unavailable = new Set<string>();
    const upgrades: string[] = [];
    let peak = 0;
    // One etcd numbers all kinds, so versions tell what came first.
    for (const object of seen.toSorted((a, b) => versionOf(a) - versionOf(b))) {
      const tenancy = tenancyOf(object);
      if (object.kind === Deployment.kind) {
        const isCurrent = Number(object.metadata.annotations?.["lull.dev/revision"]) === revisions.get(tenancy);
        if (isCurrent && !whyNotRolledOut(object)) unavailable.delete(tenancy);
        continue;
      }
      const { progress, render } = (object as Secret).data;
      const { revision } = JSON.parse(decoded(progress).toString());
      if (revision > (revisions.get(tenancy) ?? revision)) {
        upgrades.push(`${tenancy} ${imageOf(JSON.parse(gunzipSync(decoded(render)).toString()).objects[0].body)}`);
        peak = Math.max(peak, unavailable.add(tenancy).size);
      }
      revisions.set(tenancy, Math.max(revision, revisions.get(tenancy) ?? 0));
    }
    return { peak, upgrades };
  }
  return { history };
}
