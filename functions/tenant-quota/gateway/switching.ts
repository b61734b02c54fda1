import { ensure, type PlannedCondition, removeUnchanged, type Write } from "lull";
import {
  ClusterRoleBinding,
  ConfigMap,
  Deployment,
  IngressClass,
  isOwnedBy,
  isRestored,
  isTerminating,
  type Kind,
  type Obj,
  placeOf,
  RoleBinding,
  Service,
  ServiceAccount,
} from "lull/kinds";
import type { TenantGateway } from "./api.ts";
import { Gateway } from "./kinds.ts";
import type { Child, Observed } from "./observe.ts";
import { isChildOf, wasMadeByLull } from "./ownership.ts";

/*
 * A gateway can switch between nginx and the Gateway API. What served before is deleted only once its successor is
 * ready, and only while the spec itself asks for the switch.
 */

export interface Retirement {
  writes: Write[];
  /** The successor's Ready condition. Its message also says what still runs, and why. */
  readiness: PlannedCondition;
}

export function retireNginx({ root, seen, otherClasses }: Observed, readiness: PlannedCondition): Retirement {
  // The classes are last, since the policy on Ingresses rests on them.
  const children = childrenAmong(root, [
    [Deployment, seen.deployment],
    [Service, seen.service],
    [ClusterRoleBinding, seen.clusterBinding],
    [RoleBinding, seen.binding],
    [ServiceAccount, seen.account],
    [ConfigMap, seen.configMap],
    ...[...otherClasses.filter(wasMadeByLull), seen.ingressClass].map((each): Candidate => [IngressClass, each]),
  ]);
  const { gatewayClassName } = root.spec;
  if (!gatewayClassName)
    return retire(root, children, readiness, "nginx's objects stay until spec.gatewayClassName is set");
  const reason = `spec.gatewayClassName is now ${gatewayClassName}`;
  return retire(root, children, readiness, "nginx stays until the Gateway is programmed", reason);
}

export function retireGateway({ root, gateway }: Observed, readiness: PlannedCondition): Retirement {
  const children = childrenAmong(root, [[Gateway, gateway]]);
  return root.spec.gatewayClassName === ""
    ? retire(root, children, readiness, "The Gateway stays until nginx is ready", 'spec.gatewayClassName is now ""')
    : retire(root, children, readiness, 'The Gateway stays until spec.gatewayClassName is ""');
}

type Candidate = [Kind, Obj | undefined];

function childrenAmong(root: TenantGateway, candidates: Candidate[]): Child[] {
  const isChild = (object: Obj): boolean => (isRestored(root) ? isChildOf(object, root) : isOwnedBy(object, root));
  return candidates.flatMap(([kind, object]) =>
    object && isChild(object) && !isTerminating(object) ? [{ kind, object }] : [],
  );
}

/** Without a `reason` nothing is deleted. A child from a backup is taken back first, so that it goes with its owner. */
function retire(
  root: TenantGateway,
  children: Child[],
  readiness: PlannedCondition,
  stays: string,
  reason?: string,
): Retirement {
  const isDue = reason !== undefined && readiness.status === "True";
  const writes = children.flatMap(({ kind, object }) => {
    if (!isOwnedBy(object, root))
      return ensure(root, kind, { metadata: placeOf(object) }, object, { adopt: true }).writes;
    return isDue ? [removeUnchanged(kind, object, reason)] : [];
  });
  const message = children.length === 0 || isDue ? readiness.message : `${readiness.message}. ${stays}`;
  return { writes, readiness: { ...readiness, message } };
}
