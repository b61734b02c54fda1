import {
  ConfigMap,
  type Context,
  type EventSpec,
  groupBy,
  isPaused,
  isSelected,
  isTerminating,
  isTrue,
  mapLimit,
  matches,
  nameOf,
  type Obj,
  Pod,
  type Service,
  sha256,
} from "../../../shared/index.ts";
import { bare, PAGE_SIZE } from "../read.ts";
import { NodeUnit, nodesOf } from "../unit/api.ts";
import { CLUSTER_DOMAIN, HOSTS_NAMESPACE } from "./api.ts";
import type { Endpoint } from "./file.ts";
import { commonSelector, listCandidates, withinLimits } from "./published.ts";

const LISTS_AT_ONCE = 4;

export interface Observed {
  namespace: string;
  domain: string;
  /** The units. One whose status does not list its Nodes yet is `unseen`. */
  units: (Obj & { nodes: string[]; unseen: boolean })[];
  endpoints: Endpoint[];
  /** The warnings about Services that are left out. */
  warnings: EventSpec[];
  /** The namespace's ConfigMaps, with the SHA-256 of their file. */
  stored: (Obj & { digest?: string })[];
}

export async function observe(_: Obj, { read, settings }: Context): Promise<Observed> {
  const namespace = settings.get(HOSTS_NAMESPACE);
  const given = { namespace, domain: settings.get(CLUSTER_DOMAIN) };
  // The ConfigMaps are read first, so that a replica with older units or Pods cannot overwrite a newer file.
  const stored = await read.list(ConfigMap, { namespace, pageSize: 50 }, (map) => {
    const file = map.data?.hosts;
    return { ...bare(map), digest: file === undefined ? file : sha256(file) };
  });
  const units = await read.list(NodeUnit, {}, (unit) =>
    isPaused(unit) || isTerminating(unit) || !isSelected(unit, settings)
      ? undefined
      : { ...bare(unit), nodes: nodesOf(unit), unseen: unit.status?.readyRate === undefined },
  );
  if (units.length === 0) return { ...given, units, endpoints: [], stored: [], warnings: [] };

  const { published, warnings } = withinLimits(await listCandidates(read));
  const byNamespace = groupBy(published, ({ metadata }) => metadata.namespace);
  // A namespace's Pods are listed once, however many Services select them.
  const endpoints = await mapLimit([...byNamespace], LISTS_AT_ONCE, ([namespace, services]) =>
    read.list(Pod, { namespace, labels: commonSelector(services), pageSize: PAGE_SIZE }, (pod) =>
      services
        .filter(({ spec }) => matches({ matchLabels: spec?.selector }, pod.metadata.labels))
        .flatMap((service) => endpointOf(service, pod) ?? []),
    ),
  );
  return { ...given, units, stored, warnings, endpoints: endpoints.flat(2) };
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
