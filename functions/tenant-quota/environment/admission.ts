import {
  defineRule,
  isTerminating,
  metadataOf,
  Namespace,
  PROTECTED_NAMESPACES,
  type Reader,
  sameJson,
} from "../../../shared/index.ts";
import { TenantResourceQuota } from "../budget/api.ts";
import { Ledger, requestOf } from "../budget/ledger.ts";
import { specToStore } from "../defaults.ts";
import { ENVIRONMENT_LABEL } from "../labels.ts";
import { environmentsOf } from "../reads.ts";
import { amount, forKeys, greatest, keysAbove, type Resources } from "../resources.ts";
import { tenantAbsence } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import { Environment, specOf } from "./api.ts";
import { claimantOf, findNamespace, isClaimedBy } from "./claim.ts";
import { environmentFaults } from "./faults.ts";
import { namespaceObstacle } from "./plan.ts";

export const environmentRule = defineRule({
  kind: Environment,
  on: ["CREATE", "UPDATE"],
  rights: [
    { kind: Tenant, verbs: ["get"] },
    { kind: TenantResourceQuota, verbs: ["get"] },
    { kind: Namespace, verbs: ["get"] },
    { kind: Environment, verbs: ["get", "list"] },
  ],
  mutate: async (environment) => ({
    ...environment,
    spec: specToStore<Environment["spec"]>(environment, specOf(environment), ["resourceQuotaName", "limitRangeName"]),
  }),
  async validate({ object, old }, read) {
    if (!object || (old && sameJson(specOf(object), specOf(old)))) return { faults: [] };
    const faults = environmentFaults(object);
    if (faults.length > 0) return { faults };
    return { faults: (await Promise.all([namespaceFaults(object, read), tenantFaults(object, old, read)])).flat() };
  },
});

export const namespaceRule = defineRule({
  kind: Namespace,
  on: ["DELETE"],
  failOpen: true,
  selector: { matchExpressions: [{ key: ENVIRONMENT_LABEL, operator: "Exists" }] },
  rights: [{ kind: Environment, verbs: ["get", "list"] }],
  async validate({ old }, read) {
    const claimant = old && (await claimantOf(old, read));
    if (!claimant || isTerminating(claimant)) return { faults: [] };
    return {
      faults: [`metadata.name: Environment ${claimant.metadata.name} claims this namespace; delete that first`],
    };
  },
});

async function namespaceFaults(root: Environment, read: Reader): Promise<string[]> {
  const namespace = await findNamespace(read, root.spec.namespace);
  const rival = namespace && !isClaimedBy(namespace, root) ? await claimantOf(namespace, read) : undefined;
  const obstacle = namespaceObstacle({ root, namespace, rival, protectedNames: read.setting(PROTECTED_NAMESPACES) });
  // That one passes by itself.
  return obstacle && obstacle.reason !== "NamespaceTerminating" ? [`spec.namespace: ${obstacle.message}`] : [];
}

async function tenantFaults(environment: Environment, old: Environment | undefined, read: Reader): Promise<string[]> {
  const name = environment.spec.tenant;
  const [tenant, budget] = await Promise.all([
    read.get(metadataOf(Tenant), { name }),
    read.get(TenantResourceQuota, { name }),
  ]);
  const absence = tenantAbsence(name, tenant);
  if (absence || !budget) return [`spec.tenant: ${absence ?? `TenantResourceQuota ${name} does not exist`}`];

  const ledger = new Ledger(budget);
  // What is asked for already counts as held, so that a burst of requests cannot pass while the grants lag behind.
  const heldOrAsked = (each: Environment): Resources => {
    const [held, request] = [ledger.heldBy(each), requestOf(each)];
    return forKeys(held, (key) => greatest(amount(held, key), amount(request, key)));
  };
  const before = old ? heldOrAsked(old) : new Map();
  if (keysAbove(ledger.counted(requestOf(environment)), before).length === 0) return [];

  const environments = await environmentsOf(read, name);
  ledger.keepOnly(environments);
  for (const each of environments) {
    if (each.metadata.name !== environment.metadata.name) ledger.hold(each, heldOrAsked(each));
  }
  return ledger.shortfalls(environment, before).map((shortfall) => `spec.resourceQuota.${shortfall}`);
}
