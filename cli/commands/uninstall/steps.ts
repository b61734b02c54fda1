import { isApi } from "../../../shared/api/crd.ts";
import { FUNCTION_LABEL, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import type { Write } from "../../../shared/api/writes.ts";
import { ApiServerSource, KnativeService, PingSource, Trigger } from "../../../shared/knative/kinds.ts";
import { ClusterRoleBinding, CustomResourceDefinition, metadataOf } from "../../../shared/kube/kinds.ts";
import { crdNameOf, isTerminating, keyOf, keyText, type Obj } from "../../../shared/kube/objects.ts";
import { forFindingRoots, type Reader } from "../../../shared/kube/reader.ts";
import { matches, withLabelKeys } from "../../../shared/kube/selectors.ts";
import { removeFinalizer } from "../../../shared/reconcile/finalizer.ts";
import { CONFIGURATION_KINDS } from "../../../shared/server/admission/ca-bundles.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { PART_OF } from "../../manifests/manifest.ts";
import { POLICY_KINDS } from "../../manifests/policies.ts";
import { FUNCTIONS } from "../../registry.ts";
import { ROOTS } from "../cluster/target.ts";
import { conversions } from "./conversion.ts";
import { deletionOf, installed, LEFT_FOR_WORKLOADS } from "./installed.ts";

export interface Removal {
  action: string;
  write: Write;
  /** The writes that must all be done first, in order. */
  before?: Write[];
  warning?: string;
}

/** Finds what is still to do. */
export type Step = (read: Reader) => Promise<Removal[]>;

const WEBHOOKS = Object.values(CONFIGURATION_KINDS);
const WAKERS = [ApiServerSource, Trigger, KnativeService];

/** Each step leaves a cluster that works, so a run that fails can just be repeated. */
export const STEPS: Step[] = [
  installed({ only: WEBHOOKS }),
  conversions,
  installed({ only: WAKERS }),
  // RBAC is removed here, so that a pod that is still draining can put back no alarm or finalizer.
  installed({ but: [...WEBHOOKS, ...WAKERS, PingSource, ...POLICY_KINDS] }),
  guardedBindings,
  // The policies narrow those rights, so they go later.
  installed({ only: POLICY_KINDS }),
  pings,
  finalizers,
];

export const KEPT: string[] = [
  "every CRD, custom resource and child",
  `Namespace/${SYSTEM_NAMESPACE}, with whatever you put in it`,
  ...LEFT_FOR_WORKLOADS.map((object) => `${keyText(keyOf(object))}, if it is there: children use it`),
];

/** Sweeps and alarms. */
async function pings(read: Reader): Promise<Removal[]> {
  const query = { namespace: SYSTEM_NAMESPACE, labels: withLabelKeys(FUNCTION_LABEL) };
  return forFindingRoots(read).list(PingSource, query, (ping) => deletionOf(PingSource, ping));
}

async function guardedBindings(read: Reader): Promise<Removal[]> {
  const selectors = FUNCTIONS.flatMap((fn) => fn.guardedBindings ?? []);
  const lists = await mapLimit(selectors, 1, (labels) =>
    read.list(metadataOf(ClusterRoleBinding), { labels }, (binding) => deletionOf(ClusterRoleBinding, binding)),
  );
  return lists.flat();
}

async function finalizers(read: Reader): Promise<Removal[]> {
  const held = ROOTS.filter(({ def }) => isApi(def.kind) && def.finalizer);
  const lists = await mapLimit(held, 1, async ({ def }) => {
    // Under another operator's CRD, finalizers of the same names are that operator's.
    const crd = await read.get(metadataOf(CustomResourceDefinition), { name: crdNameOf(def.kind) });
    if (!crd || !matches({ matchLabels: PART_OF }, crd.metadata.labels)) return [];
    return read.list(metadataOf(def.kind), {}, (root: Obj): Removal | undefined => {
      const write = removeFinalizer(def, root);
      const warning = isTerminating(root) ? "it is being deleted, and goes without its clean-up" : undefined;
      return write && { action: "remove finalizers from", write, warning };
    });
  });
  return lists.flat();
}
