import { defineRoot, type Interest, Node } from "../../../shared/index.ts";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { TenantNetworkPolicy } from "./api.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";

/** Never a Node's updates: its heartbeats would keep the function awake. */
function interest({ status }: TenantNetworkPolicy): Interest[] {
  return status?.isolatedNamespaces ? [{ kind: Node, on: ["add", "delete"] }] : [];
}

export const isolationRoot = defineRoot({
  kind: TenantNetworkPolicy,
  interest,
  observe,
  plan,
  inheritedFinalizers: UPSTREAM_FINALIZERS,
});
