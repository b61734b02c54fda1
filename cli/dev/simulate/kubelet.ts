import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { setStatus } from "../../../shared/api/writes.ts";
import { metadataOf, Node, Pod } from "../../../shared/kube/kinds.ts";
import { isTerminating, type Obj, placeOf } from "../../../shared/kube/objects.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import { matches, type Requirement } from "../../../shared/kube/selectors.ts";
import { sendWrite } from "../../../shared/reconcile/send-write.ts";
import { timestamp } from "../../../shared/util/values.ts";
import type { DevContext } from "../cluster.ts";
import { watch } from "../watch.ts";
import { control } from "./control.ts";

/**
 * A scheduler and a kubelet that run nothing. A Pod that asks for certain Nodes is bound to one, and waits until there
 * is one; any other runs on no Node. It then turns Ready, or Succeeded if it is meant to end. Taints are ignored.
 * An image from a host under `.invalid` is never pulled. Only a Pending Pod is touched, so a status that is set by hand stays.
 */
export async function simulateKubelet(context: DevContext): Promise<void> {
  const rest = context.plane.admin;
  let serial = 0;
  let lookAgain = (): void => {};
  const nodes = await watch({ rest, kind: metadataOf(Node), signal: context.signal }, () => lookAgain());

  lookAgain = await control(context, Pod, async (pod) => {
    const { name, namespace, uid } = pod.metadata;
    const path = objectPath(Pod, placeOf(pod));
    if (isTerminating(pod)) {
      const body = { gracePeriodSeconds: 0, preconditions: { uid } };
      return pod.spec?.nodeName && rest.call({ method: "DELETE", path, body });
    }
    if (namespace === SYSTEM_NAMESPACE || pod.status?.phase !== "Pending") return;
    if (pod.spec?.nodeName || !asksForNodes(pod))
      return sendWrite(rest, setStatus(Pod, pod, unpulledStatus(pod) ?? startedStatus(pod, ++serial)));
    const fitting = [...nodes.values()].filter((node) => fits(pod, node));
    const node = fitting[serial++ % fitting.length];
    if (!node) return;
    const target = { kind: "Node", name: node.metadata.name };
    return rest.call({ method: "POST", path: `${path}/binding`, body: { metadata: { name, uid }, target } });
  });
}

function termsOf({ spec }: Pod): { matchExpressions?: Requirement[]; matchFields?: Requirement[] }[] {
  return spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
}

function asksForNodes(pod: Pod): boolean {
  // Every Node would have the labels of a real kubelet, such as kubernetes.io/os.
  return termsOf(pod).length > 0 || Object.keys(pod.spec?.nodeSelector ?? {}).some((key) => key !== "kubernetes.io/os");
}

function fits(pod: Pod, { metadata }: Obj): boolean {
  const labels = { "kubernetes.io/os": "linux", ...metadata.labels };
  const terms = termsOf(pod).map(
    ({ matchExpressions, matchFields }) =>
      matches({ matchExpressions }, labels) &&
      matches({ matchExpressions: matchFields }, { "metadata.name": metadata.name }),
  );
  return matches({ matchLabels: pod.spec?.nodeSelector }, labels) && (terms.length === 0 || terms.includes(true));
}

function unpulledStatus({ spec, status }: Pod): object | undefined {
  const containerStatuses = (spec?.containers ?? [])
    .filter(({ image = "" }) => /^[^/]+\.invalid\//.test(image))
    .map(({ name, image }) => {
      const waiting = { reason: "ImagePullBackOff", message: `Back-off pulling image "${image}"` };
      return { name, image, imageID: "", ready: false, restartCount: 0, state: { waiting } };
    });
  return containerStatuses.length > 0 ? { ...status, containerStatuses } : undefined;
}

function startedStatus({ spec, status }: Pod, serial: number): object {
  const now = timestamp(new Date());
  const ends = spec?.restartPolicy !== "Always";
  const ip = `10.244.${(serial >> 7) & 255}.${(serial & 127) + 2}`;
  const state = ends
    ? { terminated: { exitCode: 0, reason: "Completed", startedAt: now, finishedAt: now } }
    : { running: { startedAt: now } };
  return {
    ...status,
    phase: ends ? "Succeeded" : "Running",
    startTime: now,
    podIP: ip,
    podIPs: [{ ip }],
    conditions: ["Ready", "ContainersReady"].map((type) => ({
      type,
      status: ends ? "False" : "True",
      lastTransitionTime: now,
    })),
    containerStatuses: spec?.containers.map(({ name, image }) => ({
      name,
      image,
      imageID: "",
      ready: !ends,
      restartCount: 0,
      state,
    })),
  };
}
