import type { Command } from "commander";
import { type ClusterFlags, clusterCommand, connect } from "./cluster/connect.ts";
import { show } from "./cluster/print.ts";
import { gather } from "./tenants/gather.ts";
import { tenantsText } from "./tenants/report.ts";
import { usageOf } from "./tenants/usage.ts";

export function tenantsCommand(): Command {
  return clusterCommand("tenants")
    .description("show each tenant's budget, and what its Environments are granted and use; wakes nothing")
    .argument("[name]", "one tenant, which needs no right to list")
    .action(tenants);
}

async function tenants(name: string | undefined, flags: ClusterFlags): Promise<void> {
  const { tenants, forbidden } = await gather(connect(flags).read, name);
  const report = { tenants: tenants.map(usageOf), forbidden };
  show(flags, report, (each) => tenantsText(each, { bars: process.stdout.isTTY === true }));
}
