import { Slots } from "./concurrency.ts";
import type { FunctionDef, Root } from "./define.ts";
import { identityOf } from "./install.ts";
import { type ClusterChoice, loadKubeConfig } from "./kube/config.ts";
import { createReader, type Reader } from "./kube/reader.ts";
import { Rest } from "./kube/rest.ts";
import { InterestTrigger } from "./pass/interest.ts";
import { type Environment, LOG_LEVEL, RUNTIME_SETTINGS, Settings } from "./settings.ts";
import type { Hooks } from "./telemetry/hooks.ts";
import { createLog, type Logger, logHooks } from "./telemetry/log.ts";
import { createMetrics, type Metrics } from "./telemetry/metrics.ts";
import { NO_TRACER, type Tracer } from "./telemetry/tracer.ts";

/** A process's way to the cluster, with its settings and telemetry. */
export interface Client {
  rest: Rest;
  read: Reader;
  settings: Settings;
  log: Logger;
  metrics: Metrics;
  tracer: Tracer;
}

/** What the parts of one running function share. None of it is cluster state. */
export interface Runtime extends Client {
  fn: FunctionDef;
  hooks: Hooks[];
  interest: InterestTrigger;
  /** Bounds the passes under way, so that a storm of events queues up and does not time out together. */
  slots: Slots;
}

const MAX_PASSES = 16;

export function createClient(name: string, settings: Settings, cluster: ClusterChoice = {}): Client {
  const rest = new Rest(() => loadKubeConfig(cluster), identityOf(name));
  const metrics = createMetrics();
  rest.observers.push(metrics.observeCall);
  return {
    rest,
    read: createReader(rest, settings),
    settings,
    log: createLog(name, settings.get(LOG_LEVEL)),
    metrics,
    tracer: NO_TRACER,
  };
}

export function createRuntime(fn: FunctionDef, environment: Environment, cluster: ClusterChoice = {}): Runtime {
  const client = createClient(
    fn.name,
    new Settings(environment, [...RUNTIME_SETTINGS, ...(fn.settings ?? [])]),
    cluster,
  );
  return {
    ...client,
    fn,
    hooks: [logHooks(client.log), client.metrics.hooks, fn.hooks ?? {}],
    interest: new InterestTrigger(client, fn.name),
    slots: new Slots(fn.maxPasses ?? MAX_PASSES),
  };
}

export function rootNamed(fn: FunctionDef, kind: string): Root {
  const root = fn.roots.find((each) => each.kind.kind === kind);
  if (!root) throw new Error(`${kind} is not a root kind of ${fn.name}`);
  return root;
}
