import type { FunctionDef } from "../api/define.ts";
import { withFeatures } from "../api/features.ts";
import type { ReconcileHooks } from "../api/hooks.ts";
import { identityOf } from "../api/install.ts";
import { type Env, LOG_LEVEL, RUNTIME_SETTINGS, Settings } from "../api/settings.ts";
import { InterestTrigger } from "../knative/interest.ts";
import { knativeScheduler } from "../knative/scheduler.ts";
import { Sweeper } from "../knative/sweep.ts";
import { Window } from "../knative/window.ts";
import { loadKubeConfig } from "../kube/kubeconfig/config.ts";
import type { ClusterChoice } from "../kube/kubeconfig/target.ts";
import { createReader } from "../kube/reader.ts";
import { Rest } from "../kube/rest.ts";
import type { Client, FunctionClient } from "../reconcile/client.ts";
import { Dispatcher, type Scheduler } from "../reconcile/dispatcher.ts";
import { NO_TRACER } from "../reconcile/tracer.ts";
import { createLog, logHooks } from "./telemetry/log.ts";
import { createMetrics, type Metrics } from "./telemetry/metrics.ts";

/** A client with the metrics of `/metrics`. */
export interface ServerClient extends Client {
  metrics: Metrics;
}

/** The parts of one running function. */
export interface Runtime extends ServerClient, FunctionClient {
  /** The dispatcher calls these around each pass, also those that are added later. */
  hooks: ReconcileHooks[];
  scheduler: Scheduler;
  dispatcher: Dispatcher;
  sweeper: Sweeper;
  window: Window;
}

export function createClient(
  { name, impersonatedGroups }: Pick<FunctionDef, "name" | "impersonatedGroups">,
  settings: Settings,
  cluster: ClusterChoice = {},
): ServerClient {
  const rest = new Rest(() => loadKubeConfig(cluster), identityOf(name), impersonatedGroups?.(settings));
  const metrics = createMetrics();
  rest.observers.push(metrics.observeCall);
  const log = createLog(name, settings.get(LOG_LEVEL));
  return { rest, read: createReader(rest), settings, log, metrics, tracer: NO_TRACER };
}

export function createRuntime(declared: FunctionDef, env: Env, cluster: ClusterChoice = {}): Runtime {
  const settings = new Settings(env, [...RUNTIME_SETTINGS, ...(declared.settings ?? [])]);
  const fn = withFeatures(declared, settings);
  const client = { ...createClient(fn, settings, cluster), fn, streaks: new Map() };
  const hooks = [logHooks(client.log), client.metrics.hooks, fn.hooks ?? {}];
  const trigger = new InterestTrigger(client);
  const scheduler = knativeScheduler(client, trigger);
  const window = new Window(scheduler);
  const dispatcher = new Dispatcher(client, scheduler, hooks, () => window.isFull);
  const sweeper = new Sweeper(client, dispatcher, trigger);
  // The parts share this one object, so that each sees a tracer that is set later.
  return Object.assign(client, { hooks, scheduler, dispatcher, sweeper, window });
}
