import type { Context } from "lull";
import { fieldSelector, isOwnedBy, metadataOf, NetworkPolicy, Node, type Obj, withoutFields } from "lull/kinds";
import { isLabelValue } from "lull/schema";
import { type Environment, namespacesOf } from "../environment/api.ts";
import { TENANT_LABEL } from "../labels.ts";
import { environmentsOf, getNamespaces, getTenant, listIn } from "../reads.ts";
import { isolatesAnything, POD_CIDRS, POLICY_NAME, type TenantNetworkPolicy } from "./api.ts";
import { isRestoredPolicy } from "./policy.ts";

export interface NodeRanges {
  created?: string;
  podCIDRs: string[];
}

export interface Observed {
  root: TenantNetworkPolicy;
  tenant?: Obj;
  /** The Environments, namespaces and Nodes are not read if the spec isolates nothing and no policy is left. */
  environments: Environment[];
  namespaces: Obj[];
  nodes: NodeRanges[];
  /** These have the name POLICY_NAME, and are either the root's or in one of its Environments' namespaces. */
  policies: NetworkPolicy[];
  /** These name the root as their owner but have another name, so they are copies. */
  renamed: Obj[];
  /** These are all the NetworkPolicies in its Environments' namespaces that have an ingress rule. */
  admitting: NetworkPolicy[];
  settingCIDRs: string[];
}

export async function observe(root: TenantNetworkPolicy, { read, settings }: Context): Promise<Observed> {
  const { name } = root.metadata;
  // The policies are read first. Otherwise a stalled pass could delete that of an Environment which it has not seen.
  const others = new Set<string>();
  const own = await read.list(NetworkPolicy, { fields: fieldSelector("metadata.name", POLICY_NAME) }, (policy) => {
    if (isOwnedBy(policy, root) || isRestoredPolicy(policy, root)) return withoutFields(policy);
    // Only the version of any other is kept, so that other tenants' policies cost this pass next to no memory.
    return void others.add(versionOf(policy));
  });
  const isInUse = isolatesAnything(root) || own.length > 0;
  const environments = isInUse ? await environmentsOf(read, name) : [];
  const names = new Set(environments.flatMap(namespacesOf));
  const labels = { matchLabels: { [TENANT_LABEL]: name } };
  const ifRenamedCopy = (each: Obj): Obj | undefined =>
    each.metadata.name !== POLICY_NAME && isOwnedBy(each, root) ? each : undefined;
  const [tenant, namespaces, nodes, renamed, present] = await Promise.all([
    getTenant(read, name),
    getNamespaces(read, names),
    names.size > 0 ? read.list(Node, {}, rangesOf) : [],
    isInUse && isLabelValue(name) ? read.list(metadataOf(NetworkPolicy), { labels }, ifRenamedCopy) : [],
    listIn(read, NetworkPolicy, [...names]),
  ]);
  const policies = [
    ...own.filter((policy) => isOwnedBy(policy, root) || names.has(policy.metadata.namespace ?? "")),
    ...present.filter((policy) => others.has(versionOf(policy))),
  ];
  const admitting = present.filter(({ spec }) => spec?.ingress?.length);
  const settingCIDRs = settings.get(POD_CIDRS);
  return { root, tenant, environments, namespaces, nodes, policies, renamed, admitting, settingCIDRs };
}

function versionOf({ metadata }: Obj): string {
  return `${metadata.namespace}/${metadata.name}@${metadata.resourceVersion}`;
}

function rangesOf({ metadata, spec }: Node): NodeRanges {
  return { created: metadata.creationTimestamp, podCIDRs: spec?.podCIDRs ?? [] };
}
