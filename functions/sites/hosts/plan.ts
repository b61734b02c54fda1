import {
  apply,
  batchOf,
  type EventSpec,
  type Plan,
  type PlanContext,
  progressOf,
  refusalsIn,
  util,
  type Write,
} from "lull";
import {
  ConfigMap,
  controllerOf,
  controllerReference,
  isOrphanWith,
  isOwnedBy,
  matches,
  nameOf,
  sameKind,
} from "lull/kinds";
import { configMapNameOf, HOSTS_MARK } from "./api.ts";
import { fileFor, MAX_FILE_BYTES } from "./file.ts";
import type { Observed } from "./observe.ts";

const COLLECTOR_MS = 5000;

export function plan(observed: Observed, ctx: PlanContext): Plan {
  const { namespace, domain, units, endpoints, warnings, stored, overBudget, lastEntries } = observed;
  const progress = progressOf(ctx.results, ConfigMap);
  const contested = new Set(refusalsIn(ctx.results).flatMap(({ write, fight }) => (fight ? write.at.name : [])));
  const onNode = util.groupBy(endpoints, ({ node }) => node);
  const maps = new Map(stored.map((map) => [nameOf(map), map]));
  const needed: Write[] = [];
  const events: EventSpec[] = [...warnings, ...overBudget.map(({ warning }) => warning)];
  let wakeAt: Date | undefined;

  for (const unit of units) {
    const name = configMapNameOf(nameOf(unit));
    const seen = maps.get(name);
    const warn = (reason: string, message: string): unknown =>
      events.push({ type: "Warning", reason, message, on: unit });
    const isOrphan = seen !== undefined && isOrphanWith(seen, HOSTS_MARK);
    // A restored file would be emptied for a moment.
    if (isOrphan && unit.unseen) continue;
    if (seen && !isOrphan && !isOwnedBy(seen, unit)) {
      const owner = controllerOf(seen);
      // The garbage collector is about to delete an earlier unit's ConfigMap, and no event will report that.
      if (owner && sameKind(owner, unit)) wakeAt = new Date(ctx.now.getTime() + COLLECTOR_MS);
      else warn("HostsNameTaken", `ConfigMap ${namespace}/${name} belongs to someone else; delete it`);
      continue;
    }

    const local = unit.nodes.flatMap((node) => onNode.get(node) ?? []);
    const { text, dropped } = fileFor(nameOf(unit), local, domain, lastEntries.get(name));
    if (dropped.length > 0)
      warn(
        "HostsTooLarge",
        `To fit in ${MAX_FILE_BYTES / 1024} KiB, the hosts file leaves out ${util.summarize(dropped, ", ")}`,
      );
    if (!isOrphan && seen?.digest === util.sha256(text) && matches({ matchLabels: HOSTS_MARK }, seen.metadata.labels))
      continue;
    const refusal = progress.refused.get(name);
    if (refusal !== undefined && !contested.has(name))
      warn("HostsRefused", `The API server refused ConfigMap ${namespace}/${name}: ${refusal}`);
    const metadata = { namespace, name, labels: HOSTS_MARK, ownerReferences: [controllerReference(unit)] };
    needed.push(apply(ConfigMap, { apiVersion: "v1", kind: ConfigMap.kind, metadata, data: { hosts: text } }, seen));
  }
  const { writes, resume } = batchOf(needed, progress);
  return { writes, resume, events, wakeAt };
}
