import type { Reader } from "lull";
import { isTerminating, isTrue, matches, nameOf, Pod, type Service } from "lull/kinds";
import { PAGE_SIZE } from "../read.ts";
import { Budget, sizeOf } from "./budget.ts";
import type { Endpoint } from "./file.ts";
import { commonSelector } from "./published.ts";

/** Lists the endpoints that one namespace's Services have on these Nodes, with one list of Pods. It may throw OverBudget. */
export async function listEndpoints(
  services: Service[],
  nodes: ReadonlySet<string>,
  read: Reader,
): Promise<Endpoint[]> {
  const [first] = services;
  if (!first) return [];
  const budget = new Budget(first);
  const { namespace } = first.metadata;
  const query = { namespace, labels: commonSelector(services), fields: "spec.nodeName!=", pageSize: PAGE_SIZE };
  const found = await read.list(Pod, query, (pod) => {
    budget.spend("podCount", 1);
    budget.spend("pods", sizeOf(pod));
    if (!nodes.has(pod.spec?.nodeName ?? "")) return undefined;
    const endpoints = services
      .filter(({ spec }) => matches({ matchLabels: spec?.selector }, pod.metadata.labels))
      .flatMap((service) => endpointOf(service, pod) ?? []);
    budget.spend("endpoints", sizeOf(endpoints));
    return endpoints;
  });
  return found.flat();
}

export function endpointOf(service: Service, pod: Pod): Endpoint | undefined {
  const { nodeName, hostname, subdomain } = pod.spec ?? {};
  const { phase, podIPs = [] } = pod.status ?? {};
  if (!nodeName || isTerminating(pod) || phase === "Succeeded" || phase === "Failed") return undefined;
  return {
    namespace: service.metadata.namespace ?? "",
    service: nameOf(service),
    node: nodeName,
    ips: podIPs.map(({ ip }) => ip),
    serving: isTrue(pod, "Ready") || service.spec?.publishNotReadyAddresses === true,
    hostname: subdomain === nameOf(service) ? hostname : undefined,
  };
}
