import { type Guard, type Result, refusalsIn, staged, util } from "lull";
import type { PodTemplate } from "./api.ts";
import { type DeploymentSpec, hashOf } from "./child.ts";
import type { Observed } from "./observe.ts";
import type { Site } from "./site.ts";
import type { Templates } from "./templates.ts";
import type { DeploymentView } from "./view.ts";

/** What a staged rollout lets one site's child have. */
export interface Stage extends Templates {
  running: PodTemplate;
  /** It is set if the site's turn changes its template. */
  guard?: Guard;
  /** Whether the site still lacks the root's template, or has not rolled it out. */
  isPending: boolean;
}

/** Decides whose turn it is, and gives the stage of each site that has a spec. Without `spec.rollout` there are none. */
export function stageSites(
  observed: Observed,
  sites: Site[],
  now: Date,
): staged.Staging & { stages: ReadonlyMap<string, Stage> } {
  const { root, order, offline, pendingGroups } = observed;
  if (!root.spec.rollout) return { stages: new Map() };
  const byName = new Map(sites.map((site) => [site.name, site]));
  const members = order.flatMap((name): staged.RolloutMember[] => {
    const site = byName.get(name);
    // A rollback is a verdict on the spec, which stands if the site goes offline afterwards.
    const isAway = offline.includes(name) && staged.turnOf(root, name)?.phase !== "RolledBack";
    return site ? [{ ...memberOf(site), isExcused: root.spec.paused || isAway }] : [];
  });
  const staging = staged.stageRollout(root, members, { now, isSurveyed: pendingGroups.length === 0 });
  const stages = sites.flatMap(({ name, spec, child }) =>
    spec ? [[name, stageOf(name, spec, child, util.getOwn(staging.turns, name))] as const] : [],
  );
  return { ...staging, stages: new Map(stages) };
}

function memberOf({ name, spec, child, sent }: Site): staged.RolloutMember {
  const isOutdated = spec !== undefined && child !== undefined && !util.sameJson(runningIn(child, spec), spec.template);
  const isStarted = child?.templates.lastReady !== undefined;
  const target = util.sha256(util.canonicalJson(spec?.template ?? {})).slice(0, 12);
  const progress: staged.TurnProgress = isOutdated || isStarted ? progressOf(child, isOutdated, sent) : { is: "done" };
  return { name, target, isOutdated, isStarted, progress };
}

function progressOf(child: DeploymentView | undefined, isOutdated: boolean, sent: Result[]): staged.TurnProgress {
  const refusal = refusalsIn(sent).find(({ fight }) => !fight);
  if (refusal) return { is: "failed", why: `the API server refused the Deployment: ${refusal.message}` };
  const unready = isOutdated ? undefined : child?.unready;
  const why = unready && `${unready.reason}: ${unready.message}`;
  return why && unready.reason === "ProgressDeadlineExceeded" ? { is: "failed", why } : { is: "unready", why };
}

function stageOf(
  name: string,
  spec: DeploymentSpec,
  child: DeploymentView | undefined,
  turn: staged.Turn | undefined,
): Stage {
  const wanted = spec.template;
  if (!child) return { running: wanted, isPending: false };
  const running = runningIn(child, spec);
  const recorded = child.templates.lastReady;
  const lastReady = child.unready ? recorded : undefined;
  const isOutdated = !util.sameJson(running, wanted);
  const guard = turn && staged.turnGuard(name, turn);
  if (turn?.phase === "RolledBack" && recorded && !util.sameJson(running, recorded))
    return { running: recorded, lastReady: recorded, guard, isPending: true };
  if (isOutdated && (turn?.phase === "Upgrading" || turn?.phase === "Failed"))
    return { running: wanted, lastReady: lastReady ?? running, guard, isPending: true };
  return { running, lastReady, isPending: isOutdated || recorded !== undefined };
}

/** Gives a child's template. One from before `spec.rollout` has no record of it, so its hash or its spec must tell. */
function runningIn({ templates, hash, replicas, liveTemplate }: DeploymentView, spec: DeploymentSpec): PodTemplate {
  if (templates.running) return templates.running;
  const isCurrent = [replicas, undefined].some((size) => hashOf({ ...spec, replicas: size }) === hash);
  return isCurrent || hashOf(spec) === hash ? spec.template : (liveTemplate ?? spec.template);
}
