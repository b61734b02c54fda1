import { type Command, Option } from "commander";
import type { FunctionDef } from "../../shared/api/define.ts";
import { withFeatures } from "../../shared/api/features.ts";
import { SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { Settings } from "../../shared/api/settings.ts";
import { KnativeService } from "../../shared/knative/kinds.ts";
import { forFindingRoots } from "../../shared/kube/reader.ts";
import { messageOf } from "../../shared/util/errors.ts";
import { FUNCTIONS, functionNamed } from "../registry.ts";
import { type Connection, clusterCommand, connectToWrite, environmentOf } from "./cluster/connect.ts";
import { plain, show, table } from "./cluster/print.ts";
import { directOption, Invoker, type InvokerFlags } from "./proxy/invoker.ts";
import { runtimeHere } from "./reconcile/passes.ts";
import { askForSweep, type Swept, seeThrough, sweepHere } from "./sweep/run.ts";

interface Flags extends InvokerFlags {
  wait?: boolean;
  local?: boolean;
}

/** With `error`, the sweep itself failed, and there are no counts. */
type Outcome = { function: string; error?: string } & Partial<Swept>;

export function sweepCommand(): Command {
  return clusterCommand("sweep")
    .description("run every root now")
    .argument("[function]", "only this one (default: all that are installed)")
    .option("--wait", "also wait for the roots that a sweep leaves to the broker, and say why any fails")
    .addOption(
      new Option("--local", "run the passes here with your credentials; it needs no Knative").conflicts("direct"),
    )
    .addOption(directOption())
    .action(sweep);
}

async function sweep(name: string | undefined, flags: Flags): Promise<void> {
  if (flags.local && name === undefined) throw new Error("--local needs the name of a function");
  const connection = connectToWrite(flags);
  const outcomes: Outcome[] = [];
  if (name !== undefined)
    outcomes.push({ function: name, ...(await sweepOne(functionNamed(name), connection, flags)) });
  else
    for (const fn of await installed(connection)) {
      const swept = await sweepOne(fn, connection, flags).catch((error) => ({ error: messageOf(error) }));
      outcomes.push({ function: fn.name, ...swept });
    }
  show(flags, outcomes, describe);
  if (outcomes.some(({ error, failed }) => error || failed)) process.exitCode = 1;
}

async function installed({ read }: Connection): Promise<FunctionDef[]> {
  const services = await forFindingRoots(read).list(KnativeService, { namespace: SYSTEM_NAMESPACE });
  const functions = FUNCTIONS.filter(({ name }) => services.some(({ metadata }) => metadata.name === name));
  if (functions.length === 0) throw new Error(`no function is installed in ${SYSTEM_NAMESPACE}`);
  return functions;
}

async function sweepOne(fn: FunctionDef, connection: Connection, flags: Flags): Promise<Swept> {
  if (flags.local) return sweepHere(await runtimeHere(connection, fn));
  const invoker = new Invoker(connection, fn.name, flags);
  const swept = await askForSweep(invoker);
  const left = swept.deferred + swept.failed;
  console.error(`${fn.name}: swept ${swept.roots - left} of ${swept.roots} roots`);
  if (!flags.wait || left === 0) return swept;
  const settings = new Settings(await environmentOf(fn, connection.read));
  return seeThrough(swept, invoker, { fn: withFeatures(fn, settings), read: connection.read, settings });
}

function describe(outcomes: Outcome[]): string {
  const rows = outcomes.map((each) =>
    [each.function, each.roots, each.changes, each.deferred, each.failed].map((cell) => String(cell ?? "-")),
  );
  const errors = outcomes.flatMap(({ function: name, error, errors = [] }) =>
    (error ? [{ root: name, error }] : errors).map((each) => plain(`${each.root}: ${each.error}`)),
  );
  return [table([["FUNCTION", "ROOTS", "CHANGES", "DEFERRED", "FAILED"], ...rows]), ...errors].join("\n");
}
