import { ConfigMap, Secret } from "lull/kinds";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { aBundle, aConfigMap, aSecret, SHOP } from "../../../functions/bundle-state/testing/builders.ts";
import { bundleState } from "../../../functions/index.ts";
import type { FullScenario } from "../../../testing/faults/scenario.ts";

const namespace = "bundle";
const selecting = (matchLabels: Record<string, string>) => aBundle("shop", { matchLabels }, { namespace });
const [page, menu] = ["page", "menu"].map((name) => aConfigMap(name, { namespace }));
const password = aSecret("password", { namespace, labels: { ...SHOP, tier: "back" } });

export const bundle: FullScenario = {
  name: "bundle",
  fn: bundleState,
  namespaces: [namespace],
  kinds: [Bundle, ConfigMap, Secret],
  steps: [
    {
      name: "create",
      apply: [page, menu, selecting(SHOP)],
      leaves: { ResourceBundleState: 1, ConfigMap: 2 },
      repeatable: true,
    },
    {
      name: "change its members",
      apply: [password],
      remove: [menu],
      leaves: { ResourceBundleState: 1, ConfigMap: 1, Secret: 1 },
      overtakable: true,
    },
    {
      name: "change its selector",
      apply: [selecting({ tier: "back" })],
      leaves: { ResourceBundleState: 1, ConfigMap: 1, Secret: 1 },
      repeatable: true,
    },
    { name: "delete", remove: [selecting(SHOP)], leaves: { ConfigMap: 1, Secret: 1 } },
  ],
  async invariants({ proxy }) {
    const own = [Bundle.plural, "events", "triggers", "pingsources", "leases"];
    return () =>
      proxy.calls
        .filter(({ from, isWrite, resource = "" }) => from === "bundle-state" && isWrite && !own.includes(resource))
        .map(({ path }) => `wrote to the member ${path}`);
  },
};
