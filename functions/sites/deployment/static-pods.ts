import { type PlannedCondition, type Reader, takeoverHeld, util } from "lull";
import { acceptsTakeover, metadataOf, nameOf, type Obj, Pod } from "lull/kinds";
import { EDeployment, modeOf } from "./api.ts";

/*
 * SuperEdge runs an EDeployment as static Pods, from files that only the Node's administrator can remove. A Deployment
 * beside them would run everything twice, so such a Node gets none until they are gone.
 */

/** SuperEdge's CRD drops a template's metadata, so its Pods have no namespace of their own. */
export const STATIC_POD_NAMESPACE = "default";
const MIRROR_ANNOTATION = "kubernetes.io/config.mirror";

/** The mirror Pod of one of SuperEdge's static Pods. */
export interface StaticPod {
  name: string;
  node: string;
}

/** Lists the static Pods on these Nodes. It looks only at a root's first pass, and then for as long as it finds some. */
export async function readStaticPods(root: EDeployment, nodes: string[], read: Reader): Promise<StaticPod[]> {
  const mayHaveSome = root.status?.targets === undefined || root.status.heldNodes !== undefined;
  if (!mayHaveSome || nodes.length === 0 || modeOf(root) !== "Node" || acceptsTakeover(root)) return [];
  const wanted = new Set(nodes);
  return read.list(metadataOf(Pod), { namespace: STATIC_POD_NAMESPACE }, (pod) => {
    const node = isMirror(pod) ? nodeOfStaticPod(root, nameOf(pod)) : undefined;
    return node !== undefined && wanted.has(node) ? { name: nameOf(pod), node } : undefined;
  });
}

function isMirror({ metadata }: Obj): boolean {
  return util.getOwn(metadata.annotations, MIRROR_ANNOTATION) !== undefined;
}

/** Gives the Node in a Pod's name, if that is `<root>-<number>-<node>`. SuperEdge's Pods have no other mark. */
export function nodeOfStaticPod(root: Obj, pod: string): string | undefined {
  const prefix = `${nameOf(root)}-`;
  return pod.startsWith(prefix) ? /^\d+-(.+)$/.exec(pod.slice(prefix.length))?.[1] : undefined;
}

export function heldCondition(root: EDeployment, pods: StaticPod[]): PlannedCondition {
  const names = util.summarize(pods.map(({ name }) => name).sort(), ", ");
  return takeoverHeld(
    EDeployment.kind,
    `A Node gets no Deployment while it runs SuperEdge's static Pods (${names}, in the namespace ${STATIC_POD_NAMESPACE})`,
    `remove /etc/kubernetes/manifests/${nameOf(root)}-<number>.yaml from each Node`,
  );
}
