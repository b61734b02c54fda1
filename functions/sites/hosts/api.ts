import { defineSetting, runtime, singleton } from "lull";
import { isDnsLabel, isDnsSubdomain, textThat } from "lull/schema";

export const Hosts = singleton("hosts");

export const HOSTS_NAMESPACE = defineSetting(
  "LULL_SITES_HOSTS_NAMESPACE",
  runtime.SYSTEM_NAMESPACE,
  textThat(isDnsLabel, "a namespace name"),
);
export const CLUSTER_DOMAIN = defineSetting(
  "LULL_CLUSTER_DOMAIN",
  "cluster.local",
  textThat(isDnsSubdomain, "a domain name"),
);

/** These labels tell a restored ConfigMap, which has no owner, from a stranger's. */
export const HOSTS_MARK = { "lull.dev/hosts-file": "true" };

export function configMapNameOf(unit: string): string {
  return `hosts-${unit}`;
}
