/* The registry: one line a function, whose folder has its name. */

export { bundleState } from "./bundle-state/index.ts";
export { machineDeployment } from "./machine-deployment/index.ts";
export { sites } from "./sites/index.ts";
export { tenancy } from "./tenancy/index.ts";
export { tenantQuota } from "./tenant-quota/index.ts";
