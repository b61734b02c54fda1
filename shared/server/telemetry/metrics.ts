import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { ReconcileHooks } from "../../api/hooks.ts";
import type { CallObserver } from "../../kube/rest.ts";

export interface Metrics {
  registry: Registry;
  hooks: ReconcileHooks;
  observeCall: CallObserver;
  events: Counter<"type" | "code">;
  deadLetters: Counter;
}

export const PASS_SECONDS = {
  name: "controller_runtime_reconcile_time_seconds",
  buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25],
};

/** Names and labels are controller-runtime's where one fits, so that its dashboards and alerts carry over. */
export function createMetrics(): Metrics {
  const registry = new Registry();
  const about = <L extends string>(name: string, help: string, ...labelNames: L[]) => ({
    name,
    help,
    labelNames,
    registers: [registry],
  });

  const passes = new Counter(about("controller_runtime_reconcile_total", "Passes", "controller", "result"));
  const errors = new Counter(about("controller_runtime_reconcile_errors_total", "Passes that failed", "controller"));
  const active = new Gauge(about("controller_runtime_active_workers", "Passes under way", "controller"));
  const seconds = new Histogram({
    ...about(PASS_SECONDS.name, "Time a pass took", "controller"),
    buckets: PASS_SECONDS.buckets,
  });
  const calls = new Counter(about("rest_client_requests_total", "Calls to the API server", "method", "code"));
  new Gauge({
    ...about("process_resident_memory_bytes", "Resident memory"),
    collect() {
      this.set(process.memoryUsage.rss());
    },
  });

  return {
    registry,
    events: new Counter(
      about("lull_events_total", "Events received, by what they asked and the answer", "type", "code"),
    ),
    deadLetters: new Counter(about("lull_dead_letters_total", "Events that the broker gave up on")),
    observeCall:
      ({ method }) =>
      (code) =>
        calls.inc({ method, code: code || "<error>" }),
    hooks: {
      beforeReconcile: ({ kind }) => active.inc({ controller: kind.toLowerCase() }),
      afterReconcile({ kind }, error, summary) {
        const controller = kind.toLowerCase();
        const result = error !== undefined ? "error" : summary.outcome === "continued" ? "requeue" : "success";
        active.dec({ controller });
        passes.inc({ controller, result });
        seconds.observe({ controller }, summary.seconds);
        if (error !== undefined) errors.inc({ controller });
      },
    },
  };
}
