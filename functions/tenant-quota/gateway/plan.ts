import {
  conflictWith,
  create,
  inSequence,
  notReady,
  type Plan,
  type PlanContext,
  type PlannedCondition,
  removeUnchanged,
  stalled,
  type Write,
} from "lull";
import { IngressClass, isTerminating, Namespace, type Obj, sameKind } from "lull/kinds";
import { detach } from "../copies.ts";
import { ensureLabels, GATEWAY_NAMESPACE, GATEWAY_POD_SECURITY, PLUGINS_LABEL, TENANT_LABEL } from "../labels.ts";
import { TENANT_NOT_FOUND, tenantAbsence } from "../status.ts";
import { classLabel, NO_TENANT, specOf, TenantGateway } from "./api.ts";
import { ensureChildren } from "./children.ts";
import { ensureGateway, gatewayReadiness } from "./gateway-api.ts";
import { Gateway } from "./kinds.ts";
import type { Observed } from "./observe.ts";
import { ifOwned, isChildOf, isOurs, wasMadeByLull } from "./ownership.ts";
import { readinessOf, rolloutOf } from "./readiness.ts";
import { statusOf } from "./status.ts";
import { retireGateway, retireNginx } from "./switching.ts";
import { heldReadiness } from "./takeover.ts";

export function plan(observed: Observed, ctx: PlanContext): Plan<TenantGateway> {
  const { root, tenant, namespace } = observed;
  const spec = specOf(root);
  const absence = spec.tenant === NO_TENANT ? undefined : tenantAbsence(spec.tenant, tenant);
  if (absence) return planWith(observed, notReady(TENANT_NOT_FOUND, absence));
  if (namespace && isTerminating(namespace))
    return planWith(observed, notReady("NamespaceTerminating", `Namespace ${GATEWAY_NAMESPACE} is being deleted`));
  return spec.gatewayClassName ? planGateway(observed, spec.gatewayClassName, ctx) : planNginx(observed, ctx);
}

export function planInvalid(observed: Observed): Plan<TenantGateway> {
  return { writes: detachCopies(observed), status: statusOf(observed, []) };
}

function planNginx(observed: Observed, { results }: PlanContext): Plan<TenantGateway> {
  const { root, namespace, seen, otherClasses, verdicts, snippetIngresses } = observed;
  if (verdicts.refused.length > 0) return planWith(observed, stalled("InvalidSpec", verdicts.refused.join("; ")));
  // One foreign object stops all writes: a binding for somebody else's ServiceAccount would hand it every Secret.
  const conflict = conflictWith(Object.values({ ...seen }).filter((child) => child && !isOurs(child, root, seen)));
  if (conflict) return planWith(observed, conflict);

  const reason = `spec.ingressClass is now ${specOf(root).ingressClass}`;
  const removals = otherClasses.filter(wasMadeByLull).map((each) => removeUnchanged(IngressClass, each, reason));
  const children = ensureChildren(root, seen);
  const writes = [...ensureNamespace(namespace), ...children.writes, ...removals];
  const deployment = ifOwned(seen.deployment, root);
  const former = retireGateway(observed, readinessOf(observed, deployment, children.replicas));
  const readiness = heldReadiness(children.held, snippetIngresses, former.readiness);
  // A hold keeps the gateway from being Ready, which would otherwise end its rollout.
  const isComplete = readiness.status !== "True" && former.readiness.status === "True";
  return {
    ...planWith(observed, readiness, writes.length > 0 ? writes : former.writes),
    rollout: { ...rolloutOf(observed, deployment, results), ...(isComplete && { isComplete }) },
    // A Pod that gets stuck changes nothing in its Deployment.
    polls: observed.unready !== undefined,
  };
}

function planGateway(observed: Observed, className: string, { results }: PlanContext): Plan<TenantGateway> {
  const { root, namespace, gateway, classAbsence } = observed;
  const conflict = conflictWith(gateway && !isChildOf(gateway, root) ? [gateway] : []);
  if (conflict) return { ...planWith(observed, conflict), polls: true };

  // A Gateway keeps the class that it has while the wanted one is missing, since its controller would let go of it.
  const usable = classAbsence ? gateway?.spec.gatewayClassName : className;
  const writes = usable ? [...ensureNamespace(namespace), ...ensureGateway(root, usable, gateway)] : [];
  const readiness = classAbsence
    ? notReady("GatewayClassNotFound", classAbsence)
    : gatewayReadiness(root, writes.length > 0 ? undefined : gateway);
  const former = retireNginx(observed, readiness);
  return {
    ...planWith(observed, former.readiness, [...writes, ...former.writes]),
    rollout: {
      isUpdating: results.some(({ outcome, write }) => outcome === "done" && sameKind(write.kind, Gateway)),
    },
    polls: readiness.status !== "True",
  };
}

/** Adds what every round of a valid spec does: it labels the gateway, detaches copies, and reports the children. */
function planWith(observed: Observed, readiness: PlannedCondition, writes: Write[] = []): Plan<TenantGateway> {
  const { root } = observed;
  const { tenant, ingressClass, gatewayClassName } = specOf(root);
  const labels = { [TENANT_LABEL]: tenant, ...(!gatewayClassName && classLabel(ingressClass)) };
  return {
    writes: [...inSequence("root", ensureLabels(TenantGateway, root, labels)), ...writes, ...detachCopies(observed)],
    status: statusOf(observed, [readiness]),
  };
}

function detachCopies({ copies, otherClasses }: Observed): Write[] {
  return [
    ...copies.map(({ kind, object }) => detach(kind, object)),
    ...otherClasses.filter((each) => !wasMadeByLull(each)).map((copy) => detach(IngressClass, copy)),
  ];
}

function ensureNamespace(seen: Obj | undefined): Write[] {
  const labels = { [PLUGINS_LABEL]: seen?.metadata.labels?.[PLUGINS_LABEL] ?? "gateway" };
  if (seen) return inSequence(Namespace.kind, ensureLabels(Namespace, seen, labels));
  const { apiVersion, kind } = Namespace;
  const metadata = { name: GATEWAY_NAMESPACE, labels: { ...labels, ...GATEWAY_POD_SECURITY } };
  return [create(Namespace, { apiVersion, kind, metadata })];
}
