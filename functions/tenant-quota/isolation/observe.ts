import {
  fieldSelector,
  isOwnedBy,
  metadataOf,
  NetworkPolicy,
  Node,
  type Obj,
  type Pass,
  type Reader,
  type Refusal,
  refusalsIn,
  withoutFields,
} from "../../../shared/index.ts";
import { type Environment, namespacesOf } from "../environment/api.ts";
import { environmentsOf, findNamespaces } from "../reads.ts";
import { Tenant } from "../tenant/api.ts";
import { type Isolation, isolatesAnything, POD_CIDRS, POLICY_NAME } from "./api.ts";

export interface NodeRanges {
  created?: string;
  podCIDRs: string[];
}

export interface Observed {
  root: Isolation;
  tenant?: Obj;
  /** These three are empty if the spec isolates nothing. */
  environments: Environment[];
  namespaces: Obj[];
  nodes: NodeRanges[];
  /** Those that it owns anywhere, and any under that name in its Environments' namespaces. */
  policies: NetworkPolicy[];
  settingCIDRs: string[];
  refusals: Refusal[];
}

export async function observe(root: Isolation, read: Reader, { results }: Pass<Observed>): Promise<Observed> {
  const { name } = root.metadata;
  // Before all that decides them, or a stalled pass would delete the policy of an Environment that it has not seen.
  const named = await read.list(NetworkPolicy, { fields: fieldSelector("metadata.name", POLICY_NAME) }, withoutFields);
  const environments = isolatesAnything(root) ? await environmentsOf(read, name) : [];
  const names = new Set(environments.flatMap(namespacesOf));
  const [tenant, namespaces, nodes] = await Promise.all([
    read.find(metadataOf(Tenant), { name }),
    findNamespaces(read, names),
    names.size > 0 ? read.list(Node, {}, rangesOf) : [],
  ]);
  const policies = named.filter((policy) => isOwnedBy(policy, root) || names.has(policy.metadata.namespace ?? ""));
  const settingCIDRs = read.setting(POD_CIDRS);
  return { root, tenant, environments, namespaces, nodes, policies, settingCIDRs, refusals: refusalsIn(results) };
}

function rangesOf({ metadata, spec }: Node): NodeRanges {
  return { created: metadata.creationTimestamp, podCIDRs: spec?.podCIDRs ?? [] };
}
