import { type EventSpec, type ObserveContext, type Reader, util } from "lull";
import { ConfigMap, isPaused, isSelected, isTerminating, nameOf, type Obj } from "lull/kinds";
import { bare } from "../read.ts";
import { NodeUnit, nodesOf } from "../unit/api.ts";
import { CLUSTER_DOMAIN, HOSTS_NAMESPACE } from "./api.ts";
import { asOverBudget, OverBudget } from "./budget.ts";
import { listEndpoints } from "./endpoints.ts";
import { type Endpoint, namespaceOf, parse, render } from "./file.ts";
import { listCandidates, withinLimits } from "./published.ts";

const LISTS_AT_ONCE = 4;
const FILES_A_PAGE = 50;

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
  /** The namespaces that are past their budget. */
  overBudget: OverBudget[];
  /** The lines that those have in each ConfigMap, by its name. */
  lastEntries: ReadonlyMap<string, string>;
}

export async function observe(
  _: Obj,
  { read, settings, previous }: ObserveContext<Observed, unknown>,
): Promise<Observed> {
  const namespace = settings.get(HOSTS_NAMESPACE);
  const given = { namespace, domain: settings.get(CLUSTER_DOMAIN) };
  // The ConfigMaps are read first, so that a replica with older units or Pods cannot overwrite a newer file.
  const stored = await read.list(ConfigMap, { namespace, pageSize: FILES_A_PAGE }, (map) => {
    const file = map.data?.hosts;
    return { ...bare(map), digest: file === undefined ? file : util.sha256(file) };
  });
  const units = await read.list(NodeUnit, {}, (unit) =>
    isPaused(unit) || isTerminating(unit) || !isSelected(unit, settings)
      ? undefined
      : { ...bare(unit), nodes: nodesOf(unit), unseen: unit.status?.readyRate === undefined },
  );
  if (units.length === 0)
    return { ...given, units, endpoints: [], stored: [], warnings: [], overBudget: [], lastEntries: new Map() };

  const { candidates, overBudget } = await listCandidates(read);
  const { published, warnings } = withinLimits(candidates);
  const nodes = new Set(units.flatMap((unit) => unit.nodes));
  const byNamespace = util.groupBy(published, ({ metadata }) => metadata.namespace);
  // A namespace spends its budget once in a pass, and not in every round.
  const known = new Map(previous?.observed.overBudget.map((each) => [each.namespace, each]));
  const found = await util.mapLimit(
    [...byNamespace],
    LISTS_AT_ONCE,
    async ([name = "", services]) => known.get(name) ?? listEndpoints(services, nodes, read).catch(asOverBudget),
  );
  overBudget.push(...found.filter((each) => each instanceof OverBudget));
  const endpoints = found.flatMap((each) => (each instanceof OverBudget ? [] : each));
  const lastEntries = await readLastEntries(overBudget, given, read);
  return { ...given, units, stored, warnings, endpoints, overBudget, lastEntries };
}

/** If a file has changed since the first list, the write that rests on this one is stale. */
async function readLastEntries(
  overBudget: OverBudget[],
  { namespace, domain }: Pick<Observed, "namespace" | "domain">,
  read: Reader,
): Promise<Observed["lastEntries"]> {
  if (overBudget.length === 0) return new Map();
  const names = new Set(overBudget.map((each) => each.namespace));
  const pick = (map: ConfigMap): [string, string] => {
    const kept = parse(map.data?.hosts ?? "").filter((host) => names.has(namespaceOf(host, domain)));
    return [nameOf(map), render(kept)];
  };
  return new Map(await read.list(ConfigMap, { namespace, pageSize: FILES_A_PAGE }, pick));
}
