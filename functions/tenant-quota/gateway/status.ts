import { condition, type PlannedCondition, resolvedRefs, type StatusOf, util } from "lull";
import { specOf, type TenantGateway } from "./api.ts";
import { unresolvedByListeners } from "./gateway-api.ts";
import { UNSAFE_VALUES } from "./guards.ts";
import { imageIn, imageText, vulnerabilityOf } from "./image.ts";
import { nginxOf } from "./in-use.ts";
import type { Observed } from "./observe.ts";
import { ifOwned } from "./ownership.ts";
import { missingTenant } from "./references.ts";

const VULNERABLE_IMAGE = "VulnerableImage";
const FOREIGN_INGRESSES = "ForeignIngresses";
/** These conditions are in the status only while they are true. They leave Ready as it is. */
export const WARNINGS = [VULNERABLE_IMAGE, FOREIGN_INGRESSES, UNSAFE_VALUES];
const MAX_LISTED = 100;

/** Reports what the children show, beside the given conditions. */
export function statusOf(observed: Observed, conditions: PlannedCondition[]): StatusOf<TenantGateway> {
  const { root, tenant, seen, classAbsence, foreignIngresses } = observed;
  const gateway = ifOwned(observed.gateway, root);
  const unresolved = [
    ...missingTenant(root, tenant),
    ...(classAbsence ? [classAbsence] : []),
    ...unresolvedByListeners(gateway),
  ];
  const { gatewayClassName } = specOf(root);
  const isGatewayOnly = gatewayClassName !== undefined && !nginxOf(root, seen.deployment);
  return {
    ...(!(isGatewayOnly && !ifOwned(seen.ingressClass, root)) && nginxStatus(observed)),
    ...(isGatewayOnly && {
      gatewayClassName:
        gateway?.spec.gatewayClassName === gatewayClassName ? gatewayClassName : root.status?.gatewayClassName,
    }),
    addresses: gateway?.status?.addresses?.map(({ value }) => value),
    foreignIngresses: foreignIngresses.length > 0 ? foreignIngresses.slice(0, MAX_LISTED) : undefined,
    conditions: [...conditions, resolvedRefs(unresolved), ...warningsOf(observed)],
  };
}

function nginxStatus({ root, seen }: Observed): Omit<StatusOf<TenantGateway>, "conditions"> {
  const spec = specOf(root);
  const [deployment, service] = [ifOwned(seen.deployment, root), ifOwned(seen.service, root)?.spec];
  return {
    availableReplicas: deployment?.status?.availableReplicas ?? 0,
    ports: service?.ports ?? [],
    // Each is recorded once a child has it, so that dropping a value that never took effect restores the one in use.
    ingressClass: ifOwned(seen.ingressClass, root) ? spec.ingressClass : root.status?.ingressClass,
    type: service?.type === spec.type ? spec.type : root.status?.type,
    image: imageIn(deployment) === imageText(spec.image) ? imageText(spec.image) : root.status?.image,
  };
}

function warningsOf({ root, seen, foreignIngresses, verdicts: { tolerated } }: Observed): PlannedCondition[] {
  const flaw = vulnerabilityOf(imageIn(nginxOf(root, seen.deployment)));
  const foreign =
    `It serves Ingresses from outside tenant ${root.spec.tenant}: ${util.summarize(foreignIngresses, ", ")}. ` +
    "Move or delete them, or set spec.shared to true";
  const unsafe = `It runs on with values from KubeGems that lull would refuse: ${util.summarize(tolerated)}`;
  return [
    ...(tolerated.length > 0 ? [condition(UNSAFE_VALUES, true, "TakenOver", unsafe)] : []),
    ...(flaw ? [condition(VULNERABLE_IMAGE, true, "KnownFlaws", `${flaw.fault}: ${flaw.cure}`)] : []),
    ...(foreignIngresses.length > 0 ? [condition(FOREIGN_INGRESSES, true, "StillServed", foreign)] : []),
  ];
}
