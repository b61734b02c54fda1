import type { Command } from "commander";
import { PROJECT, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { keyText } from "../../shared/kube/objects.ts";
import { writeOwn } from "../../shared/reconcile/send-write.ts";
import { mapLimit } from "../../shared/util/concurrency.ts";
import { functionsIn } from "../registry.ts";
import { confirm } from "./cluster/confirm.ts";
import { type ClusterFlags, type Connection, clusterCommand, connectToWrite } from "./cluster/connect.ts";
import { plain, show } from "./cluster/print.ts";
import { type Scope, scopeOf } from "./uninstall/scope.ts";
import { keptBy, type Removal, STEPS, type Step } from "./uninstall/steps.ts";

interface UninstallFlags extends ClusterFlags {
  functions?: string;
  dryRun?: boolean;
  yes?: boolean;
}

interface Done {
  action: string;
  object: string;
  warning?: string;
}

const WRITES_AT_ONCE = 8;
const MAX_ROUNDS = 10;

export function uninstallCommand(): Command {
  return clusterCommand("uninstall")
    .description("remove lull, and keep every CRD, custom resource and child")
    .option("--functions <a,b>", "remove only these functions, and keep the others working")
    .option("--dry-run", "show what would be done")
    .option("-y, --yes", "do not ask first, as it does on a terminal")
    .action(uninstall);
}

async function uninstall(flags: UninstallFlags): Promise<void> {
  const { dryRun = false, namespace = SYSTEM_NAMESPACE, output } = flags;
  if (namespace !== SYSTEM_NAMESPACE) throw new Error("uninstall acts on the whole cluster, so it takes no -n");
  const functions = functionsIn(flags.functions);
  const subject =
    flags.functions === undefined ? (PROJECT?.name ?? "lull") : functions.map(({ name }) => name).join(", ");
  const verb = flags.functions !== undefined && functions.length > 1 ? "are" : "is";
  const connection = connectToWrite(flags);
  const mustAsk = process.stdin.isTTY && !dryRun && !flags.yes;
  if (mustAsk && !(await confirm(`Uninstall ${subject} from this cluster?`)))
    throw new Error("nothing was uninstalled");
  const scope = await scopeOf(functions, connection);
  const done = new Map<string, Done>();
  const tell = ({ action, write, warning }: Removal): void => {
    const object = keyText({ kind: write.kind.kind, ...write.at });
    const line = `${action} ${object}${warning ? ` (${warning})` : ""}`;
    // Each step is printed at once, so that a run that fails shows how far it came.
    if (!output && !done.has(line)) console.log(plain(line));
    done.set(line, { action, object, warning });
  };

  for (const step of STEPS) {
    if (dryRun) (await step(connection.read, scope)).forEach(tell);
    else await carryOut(step, scope, connection, tell);
  }
  const ending = dryRun ? "\nThis was a dry run: nothing has changed." : `\n${subject} ${verb} uninstalled.`;
  const kept = keptBy(scope);
  show(flags, { dryRun, done: [...done.values()], kept }, () =>
    done.size === 0
      ? `${subject} ${verb} not installed.`
      : `${ending} What stays:\n${kept.map((line) => `  ${line}`).join("\n")}`,
  );
}

/** Looks again until nothing is left, since a write may lose a race, and a function's last pass may still land one. */
async function carryOut(
  step: Step,
  scope: Scope,
  { read, rest }: Connection,
  tell: (removal: Removal) => void,
): Promise<void> {
  for (let round = 0; ; round++) {
    const removals = await step(read, scope);
    const [first] = removals;
    if (!first) return;
    if (round === MAX_ROUNDS)
      throw new Error(
        `${first.write.kind.kind} ${first.write.at.name} keeps coming back: does a GitOps tool sync lull?`,
      );
    await mapLimit(removals, WRITES_AT_ONCE, async (removal) => {
      for (const write of removal.before ?? []) if (!(await writeOwn(rest, write))) return;
      if (await writeOwn(rest, removal.write)) tell(removal);
    });
  }
}
