import type { Watch } from "lull";
import { keyOf, NetworkPolicy, Node } from "lull/kinds";
import { environmentWatch, namespaceWatch, tenantWatch } from "../watches.ts";
import { isolatesAnything, TenantNetworkPolicy } from "./api.ts";

export const watches: Watch<TenantNetworkPolicy>[] = [
  environmentWatch,
  namespaceWatch(NetworkPolicy),
  tenantWatch((name, { read }) => read.get(TenantNetworkPolicy, { name })),
  {
    kind: Node,
    // A Node's updates are left out, since its heartbeats would keep the function awake.
    on: ["add", "delete"],
    when: ({ status }) => Boolean(status?.isolatedNamespaces),
    toRoots: (_, { read }) =>
      read.list(TenantNetworkPolicy, {}, (each) => (isolatesAnything(each) ? keyOf(each) : undefined)),
  },
];
