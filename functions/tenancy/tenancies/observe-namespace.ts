import { type ObserveContext, util } from "lull";
import { isTerminating, metadataOf, Namespace, type Obj } from "lull/kinds";
import { isDnsLabel } from "lull/schema";
import { type Controller, entriesOf } from "../api.ts";
import { applierFailure, applierStateOf } from "../applier.ts";
import { cyclesIn } from "../fleet/dependencies.ts";
import type { TenancyTask } from "../full-sync.ts";
import type { Known } from "../known.ts";
import { controllerText } from "../release/annotations.ts";
import type { ObservedRelease } from "../release/observe.ts";
import { recordNameOf } from "../release/record.ts";
import { idOf, listedNamespaces, type ReleaseId, suspendedNamespaces } from "../spec.ts";
import { validateChart, validateNamespace } from "../validate.ts";
import { findLister } from "./listers.ts";
import { isCreatedBy, namespaceSequence } from "./namespace.ts";
import type { ObservedTenancy } from "./observe.ts";

/** Reads the Namespace, and lists the releases that the spec, the status or a record names in it. */
export async function observeNamespace(task: TenancyTask, known: Known, ctx: ObserveContext): Promise<ObservedTenancy> {
  const [{ root }, name] = [known, task.namespace];
  const wanted = known.wanted.namespaces.includes(name);
  const errors = validateNamespace(name, ctx.settings);
  const namespace = isDnsLabel(name) ? await ctx.read.get(metadataOf(Namespace), { name }) : undefined;
  const storedStatus = entriesOf(root).get(name);
  const isListed = listedNamespaces(root, []).includes(name);
  const isSelected = known.selection.names.includes(name);
  const selected = isSelected || (isListed || storedStatus?.selected === undefined ? undefined : false);
  const suspended = suspendedNamespaces(root).includes(name);
  const mayGo = !wanted && selected === undefined && errors.length === 0;
  const mayDelete = mayGo && isDeletable(namespace, root);
  const lister = mayDelete ? await findLister(name, root, ctx) : undefined;
  const givenUp = mayDelete && lister !== controllerText(root);
  const applier = await applierStateOf(root, ctx);
  const sequences = util.groupBy(ctx.results, ({ write }) => write.sequence);

  const byRecord = <T extends ReleaseId>(ids: T[]): Map<string, T> =>
    new Map(ids.filter((id) => id.namespace === name).map((id) => [recordNameOf(root, id), id]));
  const inSpec = byRecord(known.wanted.releases);
  const cycles = cyclesIn([...inSpec.values()]);
  const messages = storedStatus?.chartMessages ?? [];
  const inStatus = byRecord(messages.map((line) => ({ ...idOf(name, line.chartName), line })));
  const releases = [...new Map([...byRecord(known.recorded), ...inStatus, ...inSpec])]
    .sort(([, a], [, b]) => util.compareText(a.label, b.label))
    .map(([recordName, id]): ObservedRelease => {
      const release = inSpec.get(recordName);
      const cycle = (release?.spec.dependsOn?.length && cycles.get(id.releaseName)) || [];
      const message = release && errors.concat(validateChart(name, release.spec, ctx.settings), cycle).join("; ");
      return {
        root,
        recordName,
        id,
        wanted: release,
        suspended,
        tenancyIs: isListed ? "listed" : isSelected ? "selected" : selected === false ? "deselected" : "removed",
        invalid: message ? { state: "Invalid", message } : undefined,
        storedStatus: inStatus.get(recordName)?.line,
        results: sequences.get(recordName) ?? [],
        applier,
        unreadable: applierFailure(root, applier),
        namespaceState: "unavailable",
        live: new Map(),
        formerHolders: [],
        pods: [],
      };
    });
  const results = sequences.get(namespaceSequence(name)) ?? [];
  return {
    root,
    task,
    wanted,
    selected,
    suspended,
    errors,
    namespace,
    givenUp,
    listedBy: givenUp ? lister : undefined,
    storedStatus,
    results,
    releases,
    applier,
  };
}

function isDeletable(namespace: Obj | undefined, root: Controller): boolean {
  if (!namespace || isTerminating(namespace)) return false;
  return root.spec?.namespaceDeletionPolicy === "Delete" && isCreatedBy(namespace, root);
}
