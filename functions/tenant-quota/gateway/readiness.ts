import { notReady, type PlannedCondition, type Result, type Rollout, ready, type Write } from "lull";
import { Deployment, keyFor, keyText, sameKind } from "lull/kinds";
import { GATEWAY_NAMESPACE } from "../labels.ts";
import type { Observed } from "./observe.ts";

/** Gives the Ready condition, which passes up the reason of the gateway's `own` Deployment or of its Pods. */
export function readinessOf(observed: Observed, own: Deployment | undefined, replicas: number): PlannedCondition {
  const available = own?.status?.availableReplicas ?? 0;
  const count = `${available} of ${replicas} replicas are available`;
  const cause = causeOf(observed);
  return cause || available < replicas ? notReady("Progressing", cause ?? count) : ready(count);
}

/** A rollout starts when lull writes the Deployment's spec, or while Pods of an earlier template are left. */
export function rolloutOf(observed: Observed, own: Deployment | undefined, results: Result[]): Rollout {
  const { replicas = 0, updatedReplicas = 0 } = own?.status ?? {};
  const wasWritten = results.some(({ outcome, write }) => outcome === "done" && setsDeploymentSpec(write));
  return {
    isUpdating: wasWritten || updatedReplicas < replicas,
    failure: observed.unready?.failed ? causeOf(observed) : undefined,
  };
}

function causeOf({ root, unready }: Observed): string | undefined {
  const deployment = keyText(keyFor(Deployment, { namespace: GATEWAY_NAMESPACE, name: root.metadata.name }));
  return unready && `${deployment}: ${unready.reason}: ${unready.message}`;
}

function setsDeploymentSpec(write: Write): boolean {
  if (!sameKind(write.kind, Deployment) || write.op === "delete") return false;
  return write.op === "create" || (Array.isArray(write.body) && write.body.some(({ path }) => path === "/spec"));
}
