import type { Watch } from "lull";
import { grantWatch } from "../access/roles.ts";
import { TenantResourceQuota } from "../budget/api.ts";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import { environmentWatch } from "../watches.ts";

export const watches: Watch[] = [
  environmentWatch,
  grantWatch,
  // A child has its Tenant's name, so no read is needed to find its owner.
  { kind: TenantResourceQuota, toRoots: ({ keys }) => keys },
  { kind: TenantNetworkPolicy, toRoots: ({ keys }) => keys },
];
