import type { RootAdmission } from "lull";
import { formatQuantity, Node } from "lull/kinds";
import { getTenant } from "../reads.ts";
import { amount, exceeds, keysAbove, leftOf, resourcesOf, sum } from "../resources.ts";
import { missing } from "../status.ts";
import { checkDelete } from "../tenant/admission.ts";
import { Tenant } from "../tenant/api.ts";
import { hardOf, TenantResourceQuota } from "./api.ts";
import { unknownKeysOf, validateBudget } from "./validate.ts";

export const admission: RootAdmission<TenantResourceQuota> = {
  rbac: [
    { kind: Tenant, verbs: ["get"] },
    { kind: TenantResourceQuota, verbs: ["list"] },
    { kind: Node, verbs: ["list"] },
  ],
  validate: (budget) => [...validateBudget(budget), ...unknownKeysOf(budget)],
  allowsStoredErrors: true,
  warnings: async ({ metadata: { name } }, { read }) =>
    missing("metadata.name", Tenant, name, await getTenant(read, name)),
  defaults: (budget) => ({ ...budget.spec, hard: hardOf(budget) }),
  checkDelete,
  /** Refuses a rise beyond the Nodes' capacity. Keys match literally: `cpu` is limited, and `limits.cpu` is not. */
  async check(budget, old, { read }) {
    const hard = resourcesOf(hardOf(budget));
    const rising = keysAbove(hard, resourcesOf(old && hardOf(old)));
    if (rising.length === 0) return [];
    const capacity = sum(await read.list(Node, {}, ({ status }) => resourcesOf(status?.capacity)));
    const bounded = rising.filter((key) => capacity.has(key));
    if (bounded.length === 0) return [];
    const others = await read.list(TenantResourceQuota, {}, (each) =>
      each.metadata.name === budget.metadata.name ? undefined : resourcesOf(hardOf(each)),
    );
    const taken = sum(others);
    return bounded.flatMap((key) => {
      const [need, left] = [amount(hard, key), leftOf(amount(capacity, key), amount(taken, key))];
      return exceeds(need, left)
        ? [`spec.hard.${key}: need ${formatQuantity(need)}, cluster has ${formatQuantity(left)} left`]
        : [];
    });
  },
};
