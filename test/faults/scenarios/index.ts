import { bundle } from "./bundle-state.ts";
import { deadNodes, loneSet, rollout } from "./machine-deployment.ts";
import { runtime } from "./runtime.ts";
import { autoUnit, staged, units, workloads } from "./sites.ts";
import { fleet, largeRelease, release, tenancyNamespace } from "./tenancy.ts";
import { environmentNamespace, gateway, grants, isolation, tenant } from "./tenant-quota.ts";

export const SCENARIOS = [
  ...[bundle, rollout, deadNodes, loneSet, runtime, units, autoUnit, workloads, staged],
  ...[tenant, grants, isolation, gateway, environmentNamespace, release, largeRelease, fleet, tenancyNamespace],
];
