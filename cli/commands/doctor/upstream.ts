import { isApi } from "../../../shared/api/crd.ts";
import type { FunctionDef } from "../../../shared/api/define.ts";
import { identityOf, inSystem } from "../../../shared/api/install.ts";
import { isUnselected } from "../../../shared/api/selection.ts";
import { Settings } from "../../../shared/api/settings.ts";
import type { Upstream } from "../../../shared/api/upstream.ts";
import { Lease, metadataOf } from "../../../shared/kube/kinds.ts";
import { keyOf, keyText } from "../../../shared/kube/objects.ts";
import { forFindingRoots } from "../../../shared/kube/reader.ts";
import { summarize } from "../../../shared/util/text.ts";
import type { Fault, Finding, Installation } from "./check.ts";
import { runningOperators } from "./operators.ts";

/** A write older than this does not show that its writer still runs. */
const RECENT_MS = 600_000;

/** Checks that no replaced operator still runs, since two controllers of one kind undo each other's work. */
export async function checkUpstream(installation: Installation): Promise<Finding> {
  const operators = await runningOperators(installation);
  const faults: Fault[] = [];
  for (const fn of installation.install.functions) {
    const { replaces } = fn;
    if (!replaces) continue;
    const report = (sign: string, cure: string): unknown =>
      faults.push({ fault: `${replaces.name} competes with ${fn.name}: ${sign}`, cure });
    for (const { workload, account, writable, stop } of operators.filter((each) => each.fn === fn)) {
      const commands = (await replaces.restrain?.(account, installation.read)) ?? [stop];
      report(`${workload} runs, and may update ${summarize(writable, ", ")}`, commands.join(" && ") || replaces.stop);
    }
    const written = await recentWrites(installation, fn, replaces);
    if (written.length > 0)
      report(`in the last ${RECENT_MS / 60_000} minutes it wrote ${summarize(written, ", ")}`, replaces.stop);
  }
  return { summary: "no replaced operator still writes", faults };
}

/** Looks at recent field managers, to find an operator that runs elsewhere or under another name. */
async function recentWrites(
  { read, install }: Installation,
  fn: FunctionDef,
  { programs }: Upstream,
): Promise<string[]> {
  const lease = await read.get(Lease, inSystem(identityOf(fn.name)));
  const installedAt = Date.parse(lease?.metadata.creationTimestamp ?? "") || 0;
  const since = Math.max(installedAt, Date.now() - RECENT_MS);
  const settings = new Settings(install.settings);
  const written: string[] = [];
  for (const def of fn.roots.filter(({ kind }) => isApi(kind))) {
    const found = await forFindingRoots(read).list(metadataOf(def.kind), {}, (root) =>
      !isUnselected(def, root, settings) &&
      root.metadata.managedFields?.some(
        ({ manager = "", time = "" }) => programs.test(manager) && Date.parse(time) > since,
      )
        ? keyText(keyOf(root))
        : undefined,
    );
    written.push(...found);
  }
  return written;
}
