import { ensure, notReady, type PlannedCondition, ready, type Write } from "lull";
import { type Condition, conditionOf, conditionsOf, keyFor, keyText, Secret } from "lull/kinds";
import { GATEWAY_NAMESPACE, TENANT_LABEL } from "../labels.ts";
import { isShared, labelsOf, specOf, type TenantGateway } from "./api.ts";
import { Gateway, type Listener } from "./kinds.ts";

/** Creates, repairs or takes back the Gateway. Fields that lull has no value for, such as `addresses`, stay. */
export function ensureGateway(root: TenantGateway, gatewayClassName: string, seen: Gateway | undefined): Write[] {
  const metadata = { namespace: GATEWAY_NAMESPACE, labels: labelsOf(root) };
  // `allowedListeners` would let other namespaces add listeners, with rules of their own for routes.
  const spec = { ...seen?.spec, gatewayClassName, listeners: listenersOf(root), allowedListeners: undefined };
  return ensure(root, Gateway, { metadata, spec }, seen).writes;
}

/** States each default of the CRD, so that a stored listener equals the wanted one. */
function listenersOf(root: TenantGateway): Listener[] {
  const { tenant, baseDomain: hostname, tlsSecretName: name } = specOf(root);
  const selector = { matchLabels: { [TENANT_LABEL]: tenant } };
  const namespaces = isShared(root) ? ({ from: "All" } as const) : ({ from: "Selector", selector } as const);
  const http: Listener = { name: "http", protocol: "HTTP", port: 80, hostname, allowedRoutes: { namespaces } };
  if (!name) return [http];
  const tls: Listener["tls"] = { mode: "Terminate", certificateRefs: [{ group: "", kind: Secret.kind, name }] };
  return [http, { ...http, name: "https", protocol: "HTTPS", port: 443, tls }];
}

/** Gives the Ready condition, which passes up what the Gateway's controller says of its present generation. */
export function gatewayReadiness({ metadata }: TenantGateway, own: Gateway | undefined): PlannedCondition {
  const name = keyText(keyFor(Gateway, { namespace: GATEWAY_NAMESPACE, name: metadata.name }));
  const current = own ? conditionsOf(own).filter((each) => isCurrent(each, own)) : [];
  const [accepted, programmed] = ["Accepted", "Programmed"].map((type) => current.find((each) => each.type === type));
  if (programmed?.status === "True") return ready(`${name} is programmed`);
  const cause = accepted?.status === "False" ? accepted : programmed;
  return notReady(
    "Progressing",
    `${name}: ${cause ? `${cause.reason}: ${cause.message}` : "waiting for its controller"}`,
  );
}

/** Passes up the names that the Gateway's controller could not resolve, such as that of a certificate. */
export function unresolvedByListeners(own: Gateway | undefined): string[] {
  return (own?.status?.listeners ?? []).flatMap((status) => {
    const resolved = conditionOf({ status }, "ResolvedRefs");
    const isUnresolved = own && resolved?.status === "False" && isCurrent(resolved, own);
    return isUnresolved ? [`listener ${status.name}: ${resolved.reason}: ${resolved.message}`] : [];
  });
}

function isCurrent({ observedGeneration }: Condition, gateway: Gateway): boolean {
  return observedGeneration === gateway.metadata.generation;
}
