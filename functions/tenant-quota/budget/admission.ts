import {
  defineRule,
  formatQuantity,
  Node,
  type Reader,
  sameJson,
  subtractQuantities,
  ZERO,
} from "../../../shared/index.ts";
import { amount, exceeds, greatest, keysAbove, resourcesOf, sum } from "../resources.ts";
import { deletionFaults } from "../tenant/admission.ts";
import { Tenant } from "../tenant/api.ts";
import { budgetFaults, hardOf, TenantResourceQuota } from "./api.ts";

export const budgetRule = defineRule({
  kind: TenantResourceQuota,
  on: ["CREATE", "UPDATE", "DELETE"],
  rights: [
    { kind: Tenant, verbs: ["get"] },
    { kind: TenantResourceQuota, verbs: ["list"] },
    { kind: Node, verbs: ["list"] },
  ],
  mutate: async (budget) => ({ ...budget, spec: { ...budget.spec, hard: hardOf(budget) } }),
  async validate({ object, old }, read) {
    if (!object) return { faults: old ? await deletionFaults(old, read) : [] };
    if (old && sameJson(hardOf(object), hardOf(old))) return { faults: [] };
    const faults = budgetFaults(object);
    return { faults: faults.length > 0 ? faults : await capacityFaults(object, old, read) };
  },
});

/** Only keys that Nodes have, literally, are checked: `limits.cpu` may be overcommitted, `cpu` may not. */
async function capacityFaults(
  budget: TenantResourceQuota,
  old: TenantResourceQuota | undefined,
  read: Reader,
): Promise<string[]> {
  const hard = resourcesOf(hardOf(budget));
  const rising = keysAbove(hard, resourcesOf(old && hardOf(old)));
  if (rising.length === 0) return [];
  const capacity = sum(await read.list(Node, {}, ({ status }) => resourcesOf(status?.capacity)));
  const bounded = rising.filter((key) => capacity.has(key));
  if (bounded.length === 0) return [];
  const others = sum(
    await read.list(TenantResourceQuota, {}, (each) =>
      each.metadata.name === budget.metadata.name ? undefined : resourcesOf(hardOf(each)),
    ),
  );
  return bounded.flatMap((key) => {
    const need = amount(hard, key);
    const left = greatest(ZERO, subtractQuantities(amount(capacity, key), amount(others, key)));
    return exceeds(need, left)
      ? [`spec.hard.${key}: need ${formatQuantity(need)}, cluster has ${formatQuantity(left)} left`]
      : [];
  });
}
