import { FUNCTION_LABEL, LULL, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import type { Write } from "../../../shared/api/writes.ts";
import { ApiServerSource, KnativeService, PingSource, Trigger } from "../../../shared/knative/kinds.ts";
import { ClusterRoleBinding, metadataOf } from "../../../shared/kube/kinds.ts";
import { keyOf, keyText } from "../../../shared/kube/objects.ts";
import { forFindingRoots, type Reader } from "../../../shared/kube/reader.ts";
import { withLabelKeys } from "../../../shared/kube/selectors.ts";
import { CONFIGURATION_KINDS } from "../../../shared/server/admission/ca-bundles.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { POLICY_KINDS } from "../../manifests/policies.ts";
import { conversions } from "./conversion.ts";
import { finalizers } from "./finalizers.ts";
import { deletionOf, installed, leftForWorkloads } from "./installed.ts";
import { narrowAdmission, narrowRights, narrowSources, narrowWebhooks } from "./narrowing.ts";
import { isInScope, type Scope } from "./scope.ts";

export interface Removal {
  action: string;
  write: Write;
  /** The writes that must all be done first, in order. */
  before?: Write[];
  warning?: string;
}

/** Finds what is still to do. */
export type Step = (read: Reader, scope: Scope) => Promise<Removal[]>;

const WEBHOOKS = Object.values(CONFIGURATION_KINDS);
const WAKERS = [Trigger, KnativeService];

/** Each step leaves a cluster that works, so a run that fails can just be repeated. */
export const STEPS: Step[] = [
  installed({ only: WEBHOOKS }),
  ...narrowWebhooks,
  conversions,
  // The shared objects come before the Services, whose settings tell a repeated run what to take out of them.
  installed({ only: [ApiServerSource] }),
  narrowSources,
  narrowAdmission,
  ...narrowRights,
  installed({ only: WAKERS }),
  // RBAC is removed here, so that a pod that is still draining can put back no alarm or finalizer.
  installed({ but: [...WEBHOOKS, ApiServerSource, ...WAKERS, PingSource, ...POLICY_KINDS] }),
  guardedBindings,
  // The policies narrow those rights, so they go later.
  installed({ only: POLICY_KINDS }),
  pings,
  finalizers,
];

/** Lists what an uninstall leaves. */
export function keptBy({ functions, shared }: Scope): string[] {
  return [
    "every CRD, custom resource and child",
    `Namespace/${SYSTEM_NAMESPACE}, with whatever you put in it`,
    ...leftForWorkloads(functions).map((object) => `${keyText(keyOf(object))}, if it is there: children use it`),
    ...(shared
      ? [`the other functions: from now on, give ${LULL} manifests --functions ${shared.staying.join(",")}`]
      : []),
  ];
}

/** Sweeps and alarms. */
async function pings(read: Reader, scope: Scope): Promise<Removal[]> {
  const query = { namespace: SYSTEM_NAMESPACE, labels: withLabelKeys(FUNCTION_LABEL) };
  return forFindingRoots(read).list(PingSource, query, (ping) =>
    isInScope(scope, ping) ? deletionOf(PingSource, ping) : undefined,
  );
}

async function guardedBindings(read: Reader, { functions }: Scope): Promise<Removal[]> {
  const selectors = functions.flatMap((fn) => fn.guardedBindings ?? []);
  const lists = await mapLimit(selectors, 1, (labels) =>
    read.list(metadataOf(ClusterRoleBinding), { labels }, (binding) => deletionOf(ClusterRoleBinding, binding)),
  );
  return lists.flat();
}
