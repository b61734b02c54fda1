import {
  getEach,
  isCrdTerminating,
  isLabelValue,
  isTerminating,
  LimitRange,
  metadataOf,
  Namespace,
  NetworkPolicy,
  type Obj,
  type Pass,
  PROTECTED_NAMESPACES,
  type Reader,
  type Refusal,
  ResourceQuota,
  refusalsIn,
  ServiceAccount,
  selectorText,
} from "../../../shared/index.ts";
import { TenantResourceQuota } from "../budget/api.ts";
import { POLICY_NAME } from "../isolation/api.ts";
import { ENVIRONMENT_LABEL, GENERATION_ANNOTATION } from "../labels.ts";
import { findNamespaces, listIn } from "../reads.ts";
import { Tenant } from "../tenant/api.ts";
import { Environment, namespacesOf, specOf } from "./api.ts";
import { childrenAmong } from "./children.ts";
import { claimantOf, isClaimedBy, isMarkedBy } from "./claim.ts";
import { pullSecretsOf } from "./pull-secrets.ts";

export interface Observed {
  root: Environment;
  /** The Environment changed while its ResourceQuotas were read. */
  outdated: boolean;
  tenant?: Obj;
  budget?: TenantResourceQuota;
  /** The one that the spec names, whoever claims it. */
  namespace?: Obj;
  /** Another Environment, which claims that one. */
  rival?: Obj;
  /** All that this Environment claims. */
  claimed: Obj[];
  /** Namespaces that have its mark, but that it never claimed. */
  copies: Obj[];
  /** In all of those namespaces, whoever owns them. */
  quotas: ResourceQuota[];
  limitRanges: LimitRange[];
  /** In the namespaces that it is leaving. */
  policies: Obj[];
  /** Those that an annotation names. */
  accounts: ServiceAccount[];
  protectedNames: string[];
  /** Read only for an Environment that is being deleted. */
  tenantCrdLeaving: boolean;
  refusals: Refusal[];
}

export async function observe(root: Environment, read: Reader, { results }: Pass<Observed>): Promise<Observed> {
  const spec = specOf(root);
  const terminating = isTerminating(root);
  const namespaces = await namespacesAround(root, read);
  const namespace = namespaces.find(({ metadata }) => metadata.name === spec.namespace);
  const marked = namespaces.filter((each) => isMarkedBy(each, root) || isClaimedBy(each, root));
  const leaving = marked.filter((each) => terminating || each !== namespace);
  const names = namespaces.map(({ metadata }) => metadata.name);
  const accountNames = namespace && !terminating ? [...pullSecretsOf(root).keys()] : [];

  const [quotas, limitRanges, policies, accounts, rival, tenant, tenantCrdLeaving] = await Promise.all([
    listIn(read, ResourceQuota, names),
    listIn(read, LimitRange, names),
    getEach(leaving, ({ metadata }) =>
      read.get(metadataOf(NetworkPolicy), { namespace: metadata.name, name: POLICY_NAME }),
    ),
    getEach(accountNames, (name) => read.get(ServiceAccount, { namespace: spec.namespace, name })),
    namespace && !marked.includes(namespace) ? claimantOf(namespace, read) : undefined,
    terminating ? undefined : read.get(metadataOf(Tenant), { name: spec.tenant }),
    terminating && isCrdTerminating(read, Tenant),
  ]);
  // After the ResourceQuota, so that a write over the version that was seen rests on no older spec or grant.
  // A stamp of the root's own generation already shows that no later pass has been there.
  const isStamped = ({ metadata }: Obj): boolean =>
    metadata.annotations?.[GENERATION_ANNOTATION] === String(root.metadata.generation);
  const [fresh, budget] = await Promise.all([
    quotas.every(isStamped) ? root : read.get(metadataOf(Environment), root.metadata),
    // It holds every grant, and each of the tenant's Environments needs it.
    terminating ? undefined : read.get(TenantResourceQuota, { name: spec.tenant }, { shared: true }),
  ]);
  // A pass may have died between a claim and the status that tells of it. A child that it made there shows the claim.
  const children = [
    ...childrenAmong(root, quotas, "resourceQuotaName"),
    ...childrenAmong(root, limitRanges, "limitRangeName"),
  ];
  const claimed = marked.filter(
    (each) => isClaimedBy(each, root) || children.some(({ metadata }) => metadata.namespace === each.metadata.name),
  );
  return {
    root,
    outdated: fresh?.metadata.uid !== root.metadata.uid || fresh?.metadata.generation !== root.metadata.generation,
    tenant,
    budget,
    namespace,
    rival,
    claimed,
    copies: marked.filter((each) => !claimed.includes(each)),
    quotas,
    limitRanges,
    policies,
    accounts,
    protectedNames: read.setting(PROTECTED_NAMESPACES),
    tenantCrdLeaving,
    refusals: refusalsIn(results),
  };
}

/** The namespaces that it names or is named by. */
async function namespacesAround(root: Environment, read: Reader): Promise<Obj[]> {
  const { name } = root.metadata;
  const labels = selectorText({ matchLabels: { [ENVIRONMENT_LABEL]: name } });
  const labelled = isLabelValue(name) ? await read.list(metadataOf(Namespace), { labels }) : [];
  const missing = namespacesOf(root).filter((each) => !labelled.some(({ metadata }) => metadata.name === each));
  return [...labelled, ...(await findNamespaces(read, missing))];
}
