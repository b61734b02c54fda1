import { type Command, Option } from "commander";
import { conditionOf } from "../../shared/kube/conditions.ts";
import { keyText } from "../../shared/kube/objects.ts";
import type { ShownReport } from "../../shared/reconcile/describe.ts";
import { clusterCommand, connectToWrite } from "./cluster/connect.ts";
import { plain, show } from "./cluster/print.ts";
import { parseTarget } from "./cluster/target.ts";
import { directOption, Invoker, type InvokerFlags } from "./proxy/invoker.ts";
import { passHere, passInFunction, runtimeHere } from "./reconcile/passes.ts";

interface Flags extends InvokerFlags {
  local?: boolean;
}

export function reconcileCommand(): Command {
  return clusterCommand("reconcile")
    .description("run a pass of one root, and print its outcome")
    .argument("<KIND/NAME>")
    .addOption(
      new Option("--local", "run it here with your credentials, for when no function can start").conflicts("direct"),
    )
    .addOption(directOption())
    .action(reconcile);
}

async function reconcile(text: string, flags: Flags): Promise<void> {
  const connection = connectToWrite(flags);
  const target = parseTarget(text, connection.namespace);
  const report = flags.local
    ? await passHere(await runtimeHere(connection, target.fn), target.key)
    : await passInFunction(new Invoker(connection, target.fn.name, flags), target.key);
  if (report.outcome === "gone" && report.changes === 0) throw new Error(`${report.root} does not exist`);
  show(flags, report, describe);
}

function describe({ root, outcome, changes, writes, status, wakeAt }: ShownReport): string {
  const ready = conditionOf({ status }, "Ready");
  return [
    `${root}: ${outcome}, ${changes} ${changes === 1 ? "change" : "changes"}`,
    ...writes.map(
      (write) => `  ${write.op} ${keyText(write)}: ${write.outcome}${write.message ? `: ${write.message}` : ""}`,
    ),
    ...(ready ? [`Ready=${ready.status} ${ready.reason}: ${ready.message}`] : []),
    ...(wakeAt ? [`next pass at ${wakeAt}`] : []),
  ]
    .map(plain)
    .join("\n");
}
