import { Ledger, requestOf } from "../../../functions/tenant-quota/budget/ledger.ts";
import {
  amount,
  forKeys,
  leftOf,
  type Resources,
  resourcesOf,
  sum,
  toList,
} from "../../../functions/tenant-quota/resources.ts";
import { type RootStatus, verdictOn } from "../status/survey.ts";
import type { TenantObjects } from "./gather.ts";

/** Maps each key that the budget counts to a quantity. */
export type Amounts = Record<string, string>;
export type Verdict = Pick<RootStatus, "ready" | "reason" | "message">;

export interface EnvironmentUsage extends Verdict {
  name: string;
  project?: string;
  namespace?: string;
  requested: Amounts;
  /** Says what its ResourceQuota allows. */
  granted: Amounts;
  /** This is missing while nothing reports the use. */
  used?: Amounts;
}

/** The verdict is the budget's, unless the Tenant itself is not Ready. */
export interface TenantUsage extends Verdict {
  name: string;
  budget: Amounts;
  granted: Amounts;
  used: Amounts;
  /** Says what is neither granted nor in use, and so can be granted. */
  free: Amounts;
  environments: EnvironmentUsage[];
}

export interface UsageReport {
  tenants: TenantUsage[];
  forbidden: string[];
}

export function usageOf({ tenant, budget, environments }: TenantObjects): TenantUsage {
  const ledger = budget && new Ledger(budget);
  // Without the budget, the Environments still tell which keys it counts.
  const keys = ledger?.hard ?? sum(environments.map(({ environment }) => resourcesOf(environment.status?.granted)));
  const counted = (resources: Resources): Amounts => toList(forKeys(keys, (key) => amount(resources, key)));
  const rows = environments.map(({ environment, quota }): EnvironmentUsage => {
    const { metadata, spec, status } = environment;
    const used = quota?.status?.used ?? status?.used;
    return {
      name: metadata.name,
      project: spec.project,
      namespace: status?.namespace,
      requested: counted(requestOf(environment)),
      granted: counted(resourcesOf(status?.granted)),
      used: used && counted(resourcesOf(used)),
      ...verdictOn(environment),
    };
  });
  // The budget's own sums also cover the Environments that the user may not read.
  const isWhole = (tenant.status?.environments ?? []).every((name) => rows.some((row) => row.name === name));
  const totalOf = (field: "granted" | "used", stored: Record<string, string | number> | undefined): Amounts =>
    counted(isWhole || !stored ? sum(rows.map((row) => resourcesOf(row[field]))) : resourcesOf(stored));
  const own = verdictOn(tenant);
  return {
    name: tenant.metadata.name,
    budget: ledger ? toList(ledger.hard) : {},
    granted: totalOf("granted", budget?.status?.allocated),
    used: totalOf("used", budget?.status?.used),
    free: ledger ? toList(forKeys(keys, (key) => leftOf(amount(keys, key), amount(ledger.total, key)))) : {},
    ...(budget && own.ready === "True" ? verdictOn(budget) : own),
    environments: rows,
  };
}
