import {
  batchOf,
  Deployment,
  groupBy,
  keptStatus,
  nameOf,
  notReady,
  type Plan,
  type PlanContext,
  progressOf,
  sumOf,
} from "../../../shared/index.ts";
import { type EDeployment, modeOf } from "./api.ts";
import { childNameOf } from "./child.ts";
import { availableCondition, readyCondition, resolvedCondition, rolloutOf } from "./conditions.ts";
import { familyOf } from "./former.ts";
import { excessOf } from "./limits.ts";
import type { Observed } from "./observe.ts";
import { planTarget } from "./target-plan.ts";
import { countsOf } from "./view.ts";

export function plan(observed: Observed, { results }: PlanContext): Plan<EDeployment> {
  const { root, targets, deployments } = observed;
  const mode = modeOf(root);
  const stored = keptStatus(root);
  const family = familyOf(observed, results);
  const { children, former } = family;
  const counts = countsOf((field) => sumOf(children, (child) => child.counts[field]));
  const excess = excessOf(root, targets);
  if (excess) {
    const tooMany = notReady("TooManyTargets", `${excess}, so no Deployment is changed`);
    const conditions = [tooMany, availableCondition(children), resolvedCondition(observed, family, [])];
    return { writes: [], status: { ...stored, ...counts, mode, conditions } };
  }

  const byName = new Map(deployments.map((each) => [nameOf(each), each]));
  const before = new Map(stored.targets?.map((each) => [each.name, each]));
  const sent = groupBy(results, ({ write }) => write.at.name);
  const plans = targets.map((target) => {
    const name = childNameOf(nameOf(root), target);
    return planTarget(observed, target, byName.get(name), before.get(target), sent.get(name) ?? []);
  });
  const progress = progressOf(results, Deployment);
  const resolved = resolvedCondition(observed, family, plans);
  const { writes, resume } = batchOf([...plans.flatMap(({ write }) => write ?? []), ...family.writes], progress);

  return {
    writes,
    resume,
    // Even an apply that changes nothing returns the child's generation, and only another round can store that.
    more: writes.length > 0,
    // A Pod that gets stuck does not change its Deployment.
    polls: plans.some(({ child }) => child?.unready),
    rollout: targets.length > 0 ? rolloutOf(plans) : undefined,
    openEnded: observed.selects,
    status: {
      ...counts,
      mode,
      targets: plans.map(({ status }) => status),
      ...(former.length > 0 && { formerDeployments: former.map(nameOf).sort() }),
      conditions: [
        readyCondition(observed, plans, family, progress.refused),
        availableCondition([...plans.map(({ child }) => child), ...(family.kept ? former : [])]),
        resolved,
      ],
    },
  };
}
