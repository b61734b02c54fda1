import { isApi } from "../../../shared/api/crd.ts";
import { type FunctionDef, rootKinds, type Upstream } from "../../../shared/api/define.ts";
import { identityOf, inSystem } from "../../../shared/api/install.ts";
import { Deployment, Lease, metadataOf } from "../../../shared/kube/kinds.ts";
import { groupOf, keyOf, keyText, type NamespacedName, placeOf } from "../../../shared/kube/objects.ts";
import { forFindingRoots } from "../../../shared/kube/reader.ts";
import { summarize } from "../../../shared/util/text.ts";
import type { Fault, Finding, Installation } from "./check.ts";
import { isAllowed } from "./rbac.ts";

/** A write older than this does not show that its writer still runs. */
const RECENT_MS = 600_000;

/** Checks that no replaced operator still runs, since two controllers of one kind undo each other's work. */
export async function checkUpstream(installation: Installation): Promise<Finding> {
  const deployments = await installation.read.list(metadataOf(Deployment), {}, placeOf);
  const faults: Fault[] = [];
  for (const fn of installation.install.functions) {
    const { replaces } = fn;
    if (!replaces) continue;
    const namesakes = deployments.filter(({ name }) => replaces.programs.test(name));
    const signs = [
      ...(await ableToWrite(installation, fn, namesakes)),
      ...(await recentWrites(installation, fn, replaces)),
    ];
    faults.push(
      ...signs.map((sign) => ({ fault: `${replaces.name} competes with ${fn.name}: ${sign}`, cure: replaces.stop })),
    );
  }
  return { summary: "no replaced operator still writes", faults };
}

/** Finds the operator's Deployments that may still write. One that has lost its permissions does no harm. */
async function ableToWrite(
  { read, rest }: Installation,
  fn: FunctionDef,
  deployments: NamespacedName[],
): Promise<string[]> {
  const signs: string[] = [];
  for (const at of deployments) {
    const spec = (await read.get(Deployment, at))?.spec;
    if (!spec?.replicas) continue;
    const account = { namespace: at.namespace, name: spec.template.spec?.serviceAccountName ?? "default" };
    const writable: string[] = [];
    for (const kind of rootKinds(fn).filter(isApi))
      if (await isAllowed(rest, account, { verb: "update", group: groupOf(kind), resource: kind.plural }))
        writable.push(kind.plural);
    if (writable.length > 0)
      signs.push(`Deployment ${at.namespace}/${at.name} runs, and may update ${summarize(writable, ", ")}`);
  }
  return signs;
}

/** Looks at recent field managers, to find an operator that runs elsewhere or under another name. */
async function recentWrites({ read }: Installation, fn: FunctionDef, { programs }: Upstream): Promise<string[]> {
  const lease = await read.get(Lease, inSystem(identityOf(fn.name)));
  const installedAt = Date.parse(lease?.metadata.creationTimestamp ?? "") || 0;
  const since = Math.max(installedAt, Date.now() - RECENT_MS);
  const written: string[] = [];
  for (const kind of rootKinds(fn).filter(isApi)) {
    const found = await forFindingRoots(read).list(metadataOf(kind), {}, (root) =>
      root.metadata.managedFields?.some(
        ({ manager = "", time = "" }) => programs.test(manager) && Date.parse(time) > since,
      )
        ? keyText(keyOf(root))
        : undefined,
    );
    written.push(...found);
  }
  return written.length > 0 ? [`in the last ${RECENT_MS / 60_000} minutes it wrote ${summarize(written, ", ")}`] : [];
}
