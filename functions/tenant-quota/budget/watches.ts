import type { Watch } from "lull";
import { ResourceQuota } from "lull/kinds";
import { environmentWatch, getOnce, namespaceWatch, tenantWatch } from "../watches.ts";
import { TenantResourceQuota } from "./api.ts";

export const watches: Watch[] = [
  environmentWatch,
  namespaceWatch(ResourceQuota),
  tenantWatch((name, ctx) => getOnce(ctx, TenantResourceQuota, name)),
];
