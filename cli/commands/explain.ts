import type { Command } from "commander";
import { type ClusterFlags, clusterCommand, connect } from "./cluster/connect.ts";
import { show } from "./cluster/print.ts";
import { parseTarget } from "./cluster/target.ts";
import { explanationOf } from "./explain/gather.ts";
import { explanationText } from "./explain/report.ts";

export function explainCommand(): Command {
  return clusterCommand("explain")
    .description("tell why a root is as it is, and what will wake its function")
    .argument("<root>", "KIND/NAME")
    .action(async (name: string, flags: ClusterFlags) => {
      const connection = connect(flags);
      show(flags, await explanationOf(parseTarget(name, connection.namespace), connection), explanationText);
    });
}
