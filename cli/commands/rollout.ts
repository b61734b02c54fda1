import { Command, Option } from "commander";
import { MachineDeployment } from "../../functions/machine-deployment/api.ts";
import { EDeployment } from "../../functions/sites/deployment/api.ts";
import { Controller } from "../../functions/tenancy/api.ts";
import { isApi } from "../../shared/api/crd.ts";
import { PROJECT } from "../../shared/api/install.ts";
import { integerIn, parseDuration } from "../../shared/api/settings.ts";
import type { Kind } from "../../shared/kube/objects.ts";
import { type ClusterFlags, clusterCommand, connect, connectToWrite } from "./cluster/connect.ts";
import { plain, show } from "./cluster/print.ts";
import { ROOTS } from "./cluster/target.ts";
import { flagValue } from "./flags.ts";
import { pause, restart, resume, undo } from "./rollout/change.ts";
import { showHistory } from "./rollout/history.ts";
import { follow } from "./rollout/status.ts";
import { Subject } from "./rollout/subject.ts";

const POOLS: Kind<unknown>[] = [MachineDeployment];
export const ROLLOUT_KINDS: Kind<unknown>[] = PROJECT
  ? ROOTS.map(({ def }) => def.kind).filter(isApi)
  : [MachineDeployment, EDeployment, Controller];

const revisionIn = (flag: string) => (text: string) => flagValue(flag, text, integerIn(0, Number.MAX_SAFE_INTEGER));

export function rolloutCommand(): Command {
  const status = verb("status", "wait for a rollout to end, and exit 1 if it fails or halts")
    .option("--timeout <duration>", "how long to wait, such as 10m (default: for ever)", (text) =>
      text === "0" ? 0 : flagValue("--timeout", text, parseDuration),
    )
    .addOption(new Option("--watch <boolean>", "with false, do not wait").choices(["true", "false"]))
    .action((text: string, flags: ClusterFlags & { timeout?: number; watch?: string }) =>
      follow(new Subject(connect(flags), text, ROLLOUT_KINDS), flags),
    );
  const history = verb("history", "list a MachineDeployment's revisions")
    .option("--revision <number>", "show this revision's template", revisionIn("--revision"))
    .action((text: string, flags: ClusterFlags & { revision?: number }) =>
      showHistory(new Subject(connect(flags), text, POOLS), flags),
    );
  const ofPools = [
    history,
    changing("undo", "give a MachineDeployment an earlier template", POOLS, undo).option(
      "--to-revision <number>",
      "the revision to go back to (default: the previous one)",
      revisionIn("--to-revision"),
    ),
    changing("restart", "replace every Machine of a MachineDeployment", POOLS, restart),
  ];
  const verbs = [
    status,
    ...(PROJECT ? [] : ofPools),
    changing("pause", "hold a rollout", ROLLOUT_KINDS, pause),
    changing("resume", "let a paused rollout go on", ROLLOUT_KINDS, resume),
  ];
  const rollout = new Command("rollout").description("follow and steer a MachineDeployment, EDeployment or Controller");
  for (const each of verbs) rollout.addCommand(each);
  return rollout;
}

function verb(name: string, description: string): Command {
  return clusterCommand(name).description(description).argument("<KIND/NAME>");
}

/** Declares a verb that writes. `change` resolves with what it did, such as `paused`. */
function changing(
  name: string,
  description: string,
  kinds: Kind<unknown>[],
  change: (subject: Subject, flags: { toRevision?: number }) => Promise<string>,
): Command {
  return verb(name, description).action(async (text: string, flags: ClusterFlags & { toRevision?: number }) => {
    const subject = new Subject(connectToWrite(flags), text, kinds);
    show(flags, { root: subject.name, result: await change(subject, flags) }, ({ root, result }) =>
      plain(`${root} ${result}`),
    );
  });
}
