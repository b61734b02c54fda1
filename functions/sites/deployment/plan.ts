import { batchOf, keptStatus, notReady, type Plan, type PlanContext, progressOf, staged, util } from "lull";
import { Deployment, nameOf } from "lull/kinds";
import { type EDeployment, modeOf } from "./api.ts";
import { availableCondition, online, readyCondition, resolvedCondition, rolloutOf } from "./conditions.ts";
import { familyOf } from "./former.ts";
import { excessOf } from "./limits.ts";
import type { Observed } from "./observe.ts";
import { sitesOf } from "./site.ts";
import { stageSites } from "./stages.ts";
import { planTarget } from "./target-plan.ts";
import { countsOf } from "./view.ts";

export function plan(observed: Observed, { results, now }: PlanContext): Plan<EDeployment> {
  const { root, targets, offline, staticPods } = observed;
  const mode = modeOf(root);
  const stored = keptStatus(root);
  const family = familyOf(observed, results);
  const { children, former } = family;
  const counts = countsOf((field) => util.sumOf(children, (child) => child.counts[field]));
  const excess = excessOf(root, targets);
  if (excess) {
    const tooMany = notReady("TooManyTargets", `${excess}, so no Deployment is changed`);
    const conditions = [tooMany, availableCondition(children), resolvedCondition(observed, family, [])];
    return { writes: [], status: { ...stored, ...counts, mode, conditions } };
  }

  const before = new Map(stored.targets?.map((each) => [each.name, each]));
  const sites = sitesOf(observed, results);
  const { stages, turns, halt, wakeAt } = stageSites(observed, sites, now);
  const heldNodes = util.sortedUnique(staticPods.map(({ node }) => node));
  const plans = sites.map((site) => {
    const planned = planTarget(observed, site, before.get(site.name), stages.get(site.name));
    return heldNodes.includes(site.name) ? { status: planned.status } : planned;
  });
  const progress = progressOf(results, Deployment);
  const resolved = resolvedCondition(observed, family, plans);
  const { writes, resume } = batchOf([...plans.flatMap(({ write }) => write ?? []), ...family.writes], progress);
  const ready = readyCondition(observed, plans, family, progress.refused, halt);
  const onlinePlans = online(observed, plans);

  return {
    writes,
    resume,
    statusFirst: staged.hasNewTurn(stored.rollout, turns),
    wakeAt,
    // Even an apply that changes nothing returns the child's generation, and only another round can store that.
    more: writes.length > 0,
    // A Pod that gets stuck does not change its Deployment.
    polls: onlinePlans.some(({ child }) => child?.unready),
    rollout: targets.length > 0 ? rolloutOf(onlinePlans, ready, halt) : undefined,
    openEnded: observed.selects,
    status: {
      ...counts,
      mode,
      targets: plans.map(({ status }) => status),
      ...(former.length > 0 && { formerDeployments: former.map(nameOf).sort() }),
      ...(offline.length > 0 && { offlineSites: offline }),
      ...(heldNodes.length > 0 && { heldNodes }),
      ...(turns && { rollout: turns }),
      conditions: [
        ready,
        availableCondition([...plans.map(({ child }) => child), ...(family.kept ? former : [])]),
        resolved,
      ],
    },
  };
}
