import { type Context, defineRule, type RootAdmission } from "lull";
import { isRestored, isTerminating, metadataOf, Namespace, type Obj, withLabelKeys } from "lull/kinds";
import { PROTECTED_NAMESPACES } from "lull/schema";
import { specToStore } from "../api.ts";
import { TenantResourceQuota } from "../budget/api.ts";
import { Ledger, limitsOf, requestOf } from "../budget/ledger.ts";
import { ENVIRONMENT_LABEL } from "../labels.ts";
import { environmentsOf, getNamespace } from "../reads.ts";
import { amount, forKeys, keysAbove, type Resources, raisedTo, resourcesOf } from "../resources.ts";
import { tenantAbsence } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import { isDeclared } from "../tenant/defaults.ts";
import { getOnce } from "../watches.ts";
import { Environment, specOf } from "./api.ts";
import { claimantOf, isClaimedBy } from "./claim.ts";
import { warnIfNoPodFits } from "./fit.ts";
import { namespaceObstacle } from "./obstacles.ts";
import { unresolvedIn } from "./references.ts";
import { toleratedErrors } from "./validate.ts";

/** Up to this many grants, a list of the tenant's Environments costs little more than the budget does. */
const FEW_GRANTS = 20;

export const admission: RootAdmission<Environment> = {
  rbac: [
    ...[Tenant, TenantResourceQuota, Namespace].map((kind) => ({ kind, verbs: ["get"] })),
    { kind: Environment, verbs: ["get", "list"] },
  ],
  defaults: (root, isUpdate) => specToStore(root, specOf(root), ["resourceQuotaName", "limitRangeName"], isUpdate),
  async check(root, old, ctx) {
    // A backup comes back in any order, and as it was. The pass reports what is missing or does not fit.
    if (!old && isRestored(root)) return [];
    const stored = old ? toleratedErrors(old) : [];
    const added = toleratedErrors(root).filter((error) => !stored.includes(error));
    return [added, ...(await Promise.all([checkNamespace(root, ctx), checkBudget(root, old, ctx)]))].flat();
  },
  async warnings(root, ctx) {
    const [tenant, budget] = await tenantAndBudget(root, ctx);
    const request = requestOf(root);
    const hard = new Map([...request, ...(budget ? forKeys(limitsOf(budget), (key) => amount(request, key)) : [])]);
    const unset = `spec.tenant: TenantResourceQuota ${root.spec.tenant} has no spec yet, so nothing is granted`;
    return [
      ...toleratedErrors(root),
      ...unresolvedIn(root, tenant, budget),
      ...(budget && isPlaceholder(budget) ? [unset] : []),
      ...warnIfNoPodFits(root, hard),
    ];
  },
};

export const namespaceRule = defineRule({
  kind: Namespace,
  on: ["DELETE"],
  failOpen: true,
  selector: withLabelKeys(ENVIRONMENT_LABEL),
  rbac: [{ kind: Environment, verbs: ["get", "list"] }],
  async validate({ old }, { read }) {
    const claimant = old && (await claimantOf(old, read));
    if (!claimant || isTerminating(claimant)) return { errors: [] };
    return {
      errors: [`metadata.name: Environment ${claimant.metadata.name} claims this namespace; delete that first`],
    };
  },
});

async function checkNamespace(root: Environment, { read, settings }: Context): Promise<string[]> {
  const namespace = await getNamespace(read, root.spec.namespace);
  const rival = namespace && !isClaimedBy(namespace, root) ? await claimantOf(namespace, read) : undefined;
  const obstacle = namespaceObstacle({ root, namespace, rival, protectedNames: settings.get(PROTECTED_NAMESPACES) });
  // A terminating namespace is allowed, since it is made anew once it is gone.
  return obstacle && obstacle.reason !== "NamespaceTerminating" ? [`spec.namespace: ${obstacle.message}`] : [];
}

function tenantAndBudget(
  { spec }: Environment,
  ctx: Context,
): Promise<[Obj | undefined, TenantResourceQuota | undefined]> {
  return Promise.all([getOnce(ctx, metadataOf(Tenant), spec.tenant), getOnce(ctx, TenantResourceQuota, spec.tenant)]);
}

/** Says whether a budget is the empty one that lull makes. */
function isPlaceholder(budget: TenantResourceQuota): boolean {
  return !isDeclared(budget) && keysAbove(resourcesOf(budget.spec?.hard), new Map()).length === 0;
}

async function checkBudget(environment: Environment, old: Environment | undefined, ctx: Context): Promise<string[]> {
  const name = environment.spec.tenant;
  const [tenant, budget] = await tenantAndBudget(environment, ctx);
  if (tenant && isTerminating(tenant)) return [`spec.tenant: ${tenantAbsence(name, tenant)}`];
  // The budget may come later in the same file.
  if (!budget || isPlaceholder(budget)) return [];

  const ledger = new Ledger(budget);
  // An earlier request counts as held, so that a burst of requests cannot pass while the grants lag behind.
  const heldOrAsked = (each: Environment): Resources => raisedTo(ledger.heldBy(each), requestOf(each));
  const before = old ? heldOrAsked(old) : new Map();
  if (keysAbove(ledger.counted(requestOf(environment)), before).length === 0) return [];

  // The grants lag, so they never refuse a request. If they let too much pass, the budget's pass makes it wait.
  const isLarge = (budget.status?.grants?.length ?? 0) > FEW_GRANTS;
  if (isLarge && ledger.shortfalls(environment, before).length === 0) return [];

  const environments = await environmentsOf(ctx.read, name);
  ledger.keepOnly(environments);
  for (const each of environments) {
    if (each.metadata.name !== environment.metadata.name) ledger.hold(each, heldOrAsked(each));
  }
  return ledger.shortfalls(environment, before).map((shortfall) => `spec.resourceQuota.${shortfall}`);
}
