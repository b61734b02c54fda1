import { staged, util } from "lull";
import { type Controller, entriesOf, type TenancyStatus } from "../api.ts";
import type { Known } from "../known.ts";
import { rolloutOrder, suspendedNamespaces } from "../spec.ts";
import type { TenancyPlan } from "../tenancies/plan.ts";

/** Decides whose turn it is, from the entries and from the `plans` of the tenancies that this pass has looked at. */
export function stageTenancies(
  { root, wanted }: Known,
  entries: Map<string, TenancyStatus>,
  plans: TenancyPlan[],
  when: Parameters<typeof staged.stageRollout>[2],
): staged.Staging {
  if (!root.spec?.rollout) return {};
  const suspended = suspendedNamespaces(root);
  const progress = new Map(plans.map((plan) => [plan.task.namespace, plan.progress]));
  const members = rolloutOrder(root, wanted.namespaces).map((name): staged.RolloutMember => {
    const { staging = {}, chartMessages = [] } = entries.get(name) ?? {};
    const targets = targetsIn(entries.get(name));
    return {
      name,
      // A turn that has ended in some record allows no upgrade, so it must begin again.
      target: util.sha256(JSON.stringify([targets, staging.spent && staging.ticket])).slice(0, 12),
      isOutdated: chartMessages.some(({ outdated, target }) => outdated && target),
      isStarted: staging.started === true,
      isExcused: staging.excused || suspended.includes(name),
      progress: progress.get(name),
    };
  });
  return staged.stageRollout(root, members, when);
}

/** Says whether a pass has found a change of chart or values. The tenancies that it saw before may have missed that. */
export function hasNewTargets(root: Controller, plans: TenancyPlan[]): boolean {
  const stored = entriesOf(root);
  return plans.some(({ task, entry }) =>
    targetsIn(entry).some((target) => !targetsIn(stored.get(task.namespace)).includes(target)),
  );
}

/** Lists the tenancies that no pass has looked at since their turn began or changed its phase. */
export function dueTenancies(root: Controller): string[] {
  return [...entriesOf(root)].flatMap(([name, { staging }]) => {
    const turn = staged.turnOf(root, name);
    return turn && turn.ticket !== staging?.ticket ? [name] : [];
  });
}

function targetsIn(entry: TenancyStatus | undefined): string[] {
  return entry?.chartMessages.flatMap(({ target }) => target ?? []) ?? [];
}
