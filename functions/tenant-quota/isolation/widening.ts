import { util } from "lull";
import { type NetworkPolicy, type Obj, type Selector, selectorText } from "lull/kinds";
import { type Environment, labelsOf } from "../environment/api.ts";
import { ENVIRONMENT_LABEL, PLUGINS_LABEL, TENANT_LABEL } from "../labels.ts";
import { overlap, type Range, rangesIn, rangesOf } from "./addresses.ts";
import type { Widening } from "./api.ts";

/* NetworkPolicies add up, so any other policy in an isolated namespace can admit Pods that lull's own shuts out. */

const NAME_LABEL = "kubernetes.io/metadata.name";
const MAX_TEXT_BYTES = 200;

export interface NamespaceClaim {
  namespace: Obj;
  environment: Environment;
}

/** Holds the labels that a namespace needs to be inside a boundary, and the tenant's namespaces that are. */
interface Inside {
  labels: [key: string, value: string][];
  claims: NamespaceClaim[];
}

type Rule = NonNullable<NonNullable<NetworkPolicy["spec"]>["ingress"]>[number];
type Peer = NonNullable<Rule["from"]>[number];

/** Picks the policies that admit Pods from beyond the boundary of an isolated namespace, by namespace and name. */
export function wideningsAmong(
  policies: NetworkPolicy[],
  isolated: (NamespaceClaim & { boundary: string[] })[],
  claims: NamespaceClaim[],
  podCIDRs: string[],
): Widening[] {
  const pods = rangesOf(podCIDRs);
  const byNamespace = util.groupBy(policies, ({ metadata }) => metadata.namespace);
  const found = isolated.flatMap(({ namespace: { metadata }, environment, boundary }) => {
    const here = byNamespace.get(metadata.name);
    if (!here) return [];
    const labels = Object.entries(labelsOf(environment)).filter(([key]) => boundary.includes(key));
    const inside = {
      labels,
      claims: claims.filter((each) => labels.every(([key, value]) => labelsOf(each.environment)[key] === value)),
    };
    return here.flatMap((policy) => {
      const [admits] = outsidersOf(policy, inside, pods);
      return admits
        ? { namespace: metadata.name, name: policy.metadata.name, admits: util.clip(admits, MAX_TEXT_BYTES) }
        : [];
    });
  });
  return found.sort((a, b) => util.compareText(a.namespace, b.namespace) || util.compareText(a.name, b.name));
}

/** Describes each source beyond the boundary that a policy admits. */
function outsidersOf({ spec }: NetworkPolicy, inside: Inside, pods: Range[]): string[] {
  if (spec?.policyTypes?.length && !spec.policyTypes.includes("Ingress")) return [];
  return (spec?.ingress ?? []).flatMap(({ from }) =>
    from?.length ? from.flatMap((peer) => outsiderIn(peer, inside, pods) ?? []) : "every source",
  );
}

function outsiderIn({ ipBlock, namespaceSelector }: Peer, inside: Inside, pods: Range[]): string | undefined {
  if (ipBlock) return overlap(rangesIn(ipBlock), pods) ? `Pod addresses in ${ipBlock.cidr}` : undefined;
  // A peer with only a podSelector means Pods of the policy's own namespace.
  if (!namespaceSelector || staysInside(namespaceSelector, inside) || selectsPlatform(namespaceSelector))
    return undefined;
  const text = selectorText(namespaceSelector);
  return text ? `namespaces with ${text}` : "every namespace";
}

/** Judges a selector by all that it could match, so a namespace that is made or labelled later changes nothing. */
function staysInside(selector: Selector, { labels, claims }: Inside): boolean {
  const allowsOnly = (key: string, isInside: (value: string) => boolean): boolean =>
    valuesAllowed(selector, key)?.every(isInside) ?? false;
  return (
    labels.every(([key, value]) => allowsOnly(key, (each) => each === value)) ||
    allowsOnly(NAME_LABEL, (name) => claims.some(({ namespace }) => namespace.metadata.name === name)) ||
    allowsOnly(ENVIRONMENT_LABEL, (name) => claims.some(({ environment }) => environment.metadata.name === name))
  );
}

function selectsPlatform(selector: Selector): boolean {
  const requires = (label: string, test: string): boolean =>
    selector.matchExpressions?.some(({ key, operator }) => key === label && operator === test) ?? false;
  const hasPlugins = requires(PLUGINS_LABEL, "Exists") || valuesAllowed(selector, PLUGINS_LABEL) !== undefined;
  return hasPlugins && requires(TENANT_LABEL, "DoesNotExist");
}

/** Lists the values that a selector allows a label to have. It gives undefined if the selector names none. */
function valuesAllowed({ matchLabels, matchExpressions = [] }: Selector, label: string): string[] | undefined {
  const exact = matchLabels?.[label];
  const [first, ...rest] = [
    ...(exact === undefined ? [] : [[exact]]),
    ...matchExpressions
      .filter(({ key, operator }) => key === label && operator === "In")
      .map(({ values = [] }) => values),
  ];
  return first?.filter((value) => rest.every((values) => values.includes(value)));
}
