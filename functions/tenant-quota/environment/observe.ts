import type { Context } from "lull";
import {
  getEach,
  isCrdTerminating,
  isRestored,
  isTerminating,
  LimitRange,
  metadataOf,
  Namespace,
  NetworkPolicy,
  type Obj,
  ResourceQuota,
  type RoleBinding,
  ServiceAccount,
} from "lull/kinds";
import { isLabelValue, PROTECTED_NAMESPACES } from "lull/schema";
import { bindingsIn } from "../access/bindings.ts";
import { TENANT_ACCESS } from "../access/feature.ts";
import { TenantResourceQuota } from "../budget/api.ts";
import { POLICY_NAME, TenantNetworkPolicy } from "../isolation/api.ts";
import { ENVIRONMENT_LABEL, GENERATION_ANNOTATION } from "../labels.ts";
import { getNamespaces, listIn } from "../reads.ts";
import { Tenant } from "../tenant/api.ts";
import { Environment, namespacesOf, specOf } from "./api.ts";
import { childrenAmong, withNameInUse } from "./children.ts";
import { claimantOf, isClaimedBy, isMarkedBy } from "./claim.ts";
import { tenantHashOf } from "./inherited.ts";
import { PULL_SECRETS, pullSecretsOf } from "./pull-secrets.ts";

export interface Observed {
  root: Environment;
  /** Is true if the Environment changed while its ResourceQuotas were read. */
  outdated: boolean;
  tenant?: Tenant;
  tenantHash?: string;
  budget?: TenantResourceQuota;
  /** This is the namespace that the spec names, whoever claims it. */
  namespace?: Obj;
  /** This other Environment claims that namespace. */
  rival?: Obj;
  /** The Environment claims these namespaces. */
  claimed: Obj[];
  /** These namespaces carry its claim annotation, but it never claimed them. */
  copies: Obj[];
  /** The ResourceQuotas and LimitRanges come from all of those namespaces, whoever owns them. */
  quotas: ResourceQuota[];
  limitRanges: LimitRange[];
  /** The NetworkPolicies come from the namespaces that it is leaving and, during a restore, from its own. */
  policies: Obj[];
  /** This is read only during a restore. */
  isolation?: TenantNetworkPolicy;
  /** Its annotations give pull secrets to these ServiceAccounts. */
  accounts: ServiceAccount[];
  /** These have lull's names, in the namespaces that it has marked. They are read only if people get access. */
  bindings?: RoleBinding[];
  protectedNames: string[];
  /** This is read only for a terminating Environment. */
  isTenantCrdTerminating: boolean;
}

export async function observe(root: Environment, ctx: Context): Promise<Observed> {
  const { read, settings } = ctx;
  const spec = specOf(root);
  const terminating = isTerminating(root);
  const namespaces = await namespacesAround(root, ctx);
  const namespace = namespaces.find(({ metadata }) => metadata.name === spec.namespace);
  const marked = namespaces.filter((each) => isMarkedBy(each, root) || isClaimedBy(each, root));
  const withPolicy = marked.filter((each) => terminating || isRestored(root) || each !== namespace);
  const names = namespaces.map(({ metadata }) => metadata.name);
  const accountNames = namespace && !terminating && settings.get(PULL_SECRETS) ? [...pullSecretsOf(root).keys()] : [];

  const [quotas, limitRanges, policies, accounts, rival, bindings, isolation, isTenantCrdTerminating] =
    await Promise.all([
      listIn(read, ResourceQuota, names),
      listIn(read, LimitRange, names),
      getEach(withPolicy, ({ metadata }) =>
        read.get(metadataOf(NetworkPolicy), { namespace: metadata.name, name: POLICY_NAME }),
      ),
      getEach(accountNames, (name) => read.get(ServiceAccount, { namespace: spec.namespace, name })),
      namespace && !marked.includes(namespace) ? claimantOf(namespace, read) : undefined,
      settings.get(TENANT_ACCESS)
        ? bindingsIn(
            read,
            marked.map(({ metadata }) => metadata.name),
          )
        : undefined,
      isRestored(root) && !terminating ? read.get(TenantNetworkPolicy, { name: spec.tenant }) : undefined,
      terminating && isCrdTerminating(read, Tenant),
    ]);
  // The root, the budget and the Tenant are read after the children, so that no write rests on an older spec or grant.
  // The root need not be read again if each quota has its generation, since no later pass has written them then.
  const isStamped = ({ metadata }: Obj): boolean =>
    metadata.annotations?.[GENERATION_ANNOTATION] === String(root.metadata.generation);
  const [fresh, budget, tenant] = await Promise.all([
    quotas.every(isStamped) ? root : read.get(metadataOf(Environment), root.metadata),
    // These reads are shared, since both objects are large and each of the tenant's Environments needs them.
    terminating ? undefined : read.get(TenantResourceQuota, { name: spec.tenant }, { shared: "budget" }),
    terminating ? undefined : read.get(Tenant, { name: spec.tenant }, { shared: "tenant" }),
  ]);
  const named = withNameInUse(withNameInUse(root, quotas, "resourceQuotaName"), limitRanges, "limitRangeName");
  // A pass may have died before it recorded a claim in the status. A child in that namespace then proves the claim.
  const children = [
    ...childrenAmong(named, quotas, "resourceQuotaName"),
    ...childrenAmong(named, limitRanges, "limitRangeName"),
  ];
  const claimed = marked.filter(
    (each) => isClaimedBy(each, root) || children.some(({ metadata }) => metadata.namespace === each.metadata.name),
  );
  return {
    root: named,
    outdated: fresh?.metadata.uid !== root.metadata.uid || fresh?.metadata.generation !== root.metadata.generation,
    tenant,
    tenantHash: tenant ? tenantHashOf(tenant, settings) : root.status?.tenantHash,
    budget,
    namespace,
    rival,
    claimed,
    copies: marked.filter((each) => !claimed.includes(each)),
    quotas,
    limitRanges,
    policies,
    isolation,
    accounts,
    bindings,
    protectedNames: settings.get(PROTECTED_NAMESPACES),
    isTenantCrdTerminating,
  };
}

/** Reads the namespaces that an Environment names, and those that have its label. */
async function namespacesAround(root: Environment, { read }: Context): Promise<Obj[]> {
  const { name } = root.metadata;
  const labels = { matchLabels: { [ENVIRONMENT_LABEL]: name } };
  const labelled = isLabelValue(name) ? await read.list(metadataOf(Namespace), { labels }) : [];
  const missing = namespacesOf(root).filter((each) => !labelled.some(({ metadata }) => metadata.name === each));
  return [...labelled, ...(await getNamespaces(read, missing))];
}
