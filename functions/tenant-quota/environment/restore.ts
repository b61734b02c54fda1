import { notReady, type PlannedCondition } from "lull";
import { IDENTITY_ANNOTATION, isRestored } from "lull/kinds";
import { POLICY_NAME } from "../isolation/api.ts";
import { boundaryOf } from "../isolation/policy.ts";
import { RESTORING } from "../status.ts";
import { claimOn } from "./claim.ts";
import type { Observed } from "./observe.ts";

/* A restored Environment waits for two things besides its children. The runtime ends either wait when time is up. */

export const GO_ON = `Remove the annotation ${IDENTITY_ANNOTATION} to go on now`;
export const AWAITS_ISOLATION = waitingFor("its TenantNetworkPolicy");

/** Waits for the Environment in the namespace's claim, since this one was in conflict with it when the backup was taken. */
export function awaitClaimant({ root, namespace, claimed }: Observed): PlannedCondition | undefined {
  return isRestored(root) && namespace && claimOn(namespace) && !claimed.includes(namespace)
    ? waitingFor(`the Environment that claims namespace ${root.spec.namespace}`)
    : undefined;
}

/** Waits for the namespace's NetworkPolicy. The TenantNetworkPolicy makes none for an Environment that is being restored. */
export function awaitPolicy({ root, isolation, policies }: Observed): PlannedCondition | undefined {
  if (!isRestored(root)) return undefined;
  if (!isolation) return AWAITS_ISOLATION;
  const { namespace } = root.spec;
  return boundaryOf(isolation, root) && !policies.some(({ metadata }) => metadata.namespace === namespace)
    ? waitingFor(`NetworkPolicy/${namespace}/${POLICY_NAME}`)
    : undefined;
}

function waitingFor(what: string): PlannedCondition {
  return notReady(RESTORING, `This object comes from a backup, so lull waits for ${what}. ${GO_ON}`);
}
