import {
  fieldSelector,
  isLabelValue,
  isOwnedBy,
  metadataOf,
  NetworkPolicy,
  Node,
  type Obj,
  type Pass,
  type Reader,
  type Refusal,
  refusalsIn,
  selectorText,
  withoutFields,
} from "../../../shared/index.ts";
import { type Environment, namespacesOf } from "../environment/api.ts";
import { TENANT_LABEL } from "../labels.ts";
import { environmentsOf, findNamespaces } from "../reads.ts";
import { Tenant } from "../tenant/api.ts";
import { isolatesAnything, POD_CIDRS, POLICY_NAME, type TenantNetworkPolicy } from "./api.ts";

export interface NodeRanges {
  created?: string;
  podCIDRs: string[];
}

export interface Observed {
  root: TenantNetworkPolicy;
  tenant?: Obj;
  /** These three are empty if the spec isolates nothing, and no policy is left. */
  environments: Environment[];
  namespaces: Obj[];
  nodes: NodeRanges[];
  /** Those that it owns anywhere, and any under that name in its Environments' namespaces. */
  policies: NetworkPolicy[];
  /** Those that name it as their owner, but have another name than lull gives. */
  renamed: Obj[];
  settingCIDRs: string[];
  refusals: Refusal[];
}

export async function observe(root: TenantNetworkPolicy, read: Reader, { results }: Pass<Observed>): Promise<Observed> {
  const { name } = root.metadata;
  // Before all that decides them, or a stalled pass would delete the policy of an Environment that it has not seen.
  const named = await read.list(NetworkPolicy, { fields: fieldSelector("metadata.name", POLICY_NAME) }, withoutFields);
  const isInUse = isolatesAnything(root) || named.some((policy) => isOwnedBy(policy, root));
  const environments = isInUse ? await environmentsOf(read, name) : [];
  const names = new Set(environments.flatMap(namespacesOf));
  const [tenant, namespaces, nodes, renamed] = await Promise.all([
    read.get(metadataOf(Tenant), { name }),
    findNamespaces(read, names),
    names.size > 0 ? read.list(Node, {}, rangesOf) : [],
    isInUse ? renamedCopies(root, read) : [],
  ]);
  const policies = named.filter((policy) => isOwnedBy(policy, root) || names.has(policy.metadata.namespace ?? ""));
  const settingCIDRs = read.setting(POD_CIDRS);
  return {
    root,
    tenant,
    environments,
    namespaces,
    nodes,
    policies,
    renamed,
    settingCIDRs,
    refusals: refusalsIn(results),
  };
}

async function renamedCopies(root: TenantNetworkPolicy, read: Reader): Promise<Obj[]> {
  const { name } = root.metadata;
  if (!isLabelValue(name)) return [];
  const labels = selectorText({ matchLabels: { [TENANT_LABEL]: name } });
  return read.list(metadataOf(NetworkPolicy), { labels }, (each) =>
    each.metadata.name !== POLICY_NAME && isOwnedBy(each, root) ? each : undefined,
  );
}

function rangesOf({ metadata, spec }: Node): NodeRanges {
  return { created: metadata.creationTimestamp, podCIDRs: spec?.podCIDRs ?? [] };
}
