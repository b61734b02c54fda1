import { createServer } from "node:http";
import type { Command } from "commander";
import { PORT } from "../../shared/api/settings.ts";
import { LOOPBACK, listenOnLoopback } from "../dev/loopback.ts";
import { functionNamed } from "../registry.ts";
import { clusterCommand, connectToWrite } from "./cluster/connect.ts";
import { show } from "./cluster/print.ts";
import { flagValue } from "./flags.ts";
import { forwardTo } from "./proxy/forward.ts";
import { directOption, Invoker, type InvokerFlags } from "./proxy/invoker.ts";

interface Flags extends InvokerFlags {
  port: string;
}

export function proxyCommand(): Command {
  return clusterCommand("proxy")
    .description("open a loopback port on which plain curl reaches a function")
    .argument("<function>")
    .option("--port <N>", "the port, or 0 for a free one", "8080")
    .addOption(directOption())
    .action(proxy);
}

async function proxy(functionName: string, flags: Flags): Promise<void> {
  const { name } = functionNamed(functionName);
  const port = flagValue("--port", flags.port, PORT.parse);
  const invoker = new Invoker(connectToWrite(flags), name, flags);
  // This reports a missing permission or an unreachable function now, and not at the first curl.
  await invoker.send({ path: "/health/readiness" });
  const url = `http://${LOOPBACK}:${await listenOnLoopback(createServer(forwardTo(invoker)), port)}`;
  show(flags, { function: name, url }, () => `${name} ${url}`);
}
