import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import {
  type Context,
  defaultTextMapGetter,
  defaultTextMapSetter,
  type Meter,
  type Tracer as OtelTracer,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import { getNumberFromEnv, W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPMetricExporter } from "@opentelemetry/exporter-metrics-otlp-http";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { MeterProvider, PeriodicExportingMetricReader } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import type { Counter } from "prom-client";
import type { ReconcileHooks } from "../../api/hooks.ts";
import type { CallObserver } from "../../kube/rest.ts";
import type { Tracer } from "../../reconcile/tracer.ts";
import type { Runtime } from "../runtime.ts";
import { PASS_SECONDS } from "./metrics.ts";
import type { Signal } from "./signals.ts";

/* This file is bundled apart, and loaded only when there is an endpoint. The exporters read their own OTEL_ variables. */

const running = new AsyncLocalStorage<Context>();
const propagator = new W3CTraceContextPropagator();

/** Pushes a function's traces and metrics. Returns how to send what is left, since no scrape reaches a pod that is gone. */
export function exportTelemetry(runtime: Runtime, signals: Signal[], version: string): () => Promise<void> {
  const resource = resourceFromAttributes({
    "service.name": runtime.rest.manager,
    "service.version": version,
    // Each wake counts from zero.
    "service.instance.id": randomUUID(),
  }).merge(detectResources({ detectors: [envDetector] }));
  const traces = new BasicTracerProvider({
    resource,
    spanProcessors: signals.includes("TRACES") ? [new BatchSpanProcessor(new OTLPTraceExporter())] : [],
  });
  const metrics = new MeterProvider({ resource, readers: signals.includes("METRICS") ? [metricReader()] : [] });

  const spans = traces.getTracer("lull");
  runtime.tracer = tracerOn(spans);
  runtime.rest.observers.push(callSpans(spans));
  runtime.hooks.push(mirrorMetrics(runtime, metrics.getMeter("lull")));
  return async () => {
    const ends = await Promise.allSettled([traces.shutdown(), metrics.shutdown()]);
    if (ends.some(({ status }) => status === "rejected"))
      runtime.log.warn("the OTLP endpoint did not take the last telemetry");
  };
}

function metricReader(): PeriodicExportingMetricReader {
  const exportIntervalMillis = getNumberFromEnv("OTEL_METRIC_EXPORT_INTERVAL") ?? 60_000;
  const timeout = getNumberFromEnv("OTEL_METRIC_EXPORT_TIMEOUT") ?? 30_000;
  return new PeriodicExportingMetricReader({
    exporter: new OTLPMetricExporter(),
    exportIntervalMillis,
    exportTimeoutMillis: Math.min(timeout, exportIntervalMillis),
  });
}

function tracerOn(spans: OtelTracer): Tracer {
  return {
    async span(name, attributes, work, traceparent) {
      const parent = propagator.extract(running.getStore() ?? ROOT_CONTEXT, { traceparent }, defaultTextMapGetter);
      const span = spans.startSpan(name, { attributes }, parent);
      try {
        return await running.run(trace.setSpan(parent, span), work);
      } catch (error) {
        span.setStatus({ code: SpanStatusCode.ERROR, message: error instanceof Error ? error.message : undefined });
        throw error;
      } finally {
        span.end();
      }
    },
    traceparent() {
      const headers: { traceparent?: string } = {};
      propagator.inject(running.getStore() ?? ROOT_CONTEXT, headers, defaultTextMapSetter);
      return headers.traceparent;
    },
  };
}

function callSpans(spans: OtelTracer): CallObserver {
  return ({ method, path }) => {
    const parent = running.getStore();
    const attributes = { "http.request.method": method, "url.path": path };
    const span = parent && spans.startSpan(method, { kind: SpanKind.CLIENT, attributes }, parent);
    return (code) => {
      if (code === 0 || code >= 500) span?.setStatus({ code: SpanStatusCode.ERROR });
      span?.setAttribute("http.response.status_code", code).end();
    };
  };
}

/** The metrics of `/metrics`, under the same names. A histogram cannot be read back, so it is fed by a hook. */
function mirrorMetrics({ metrics }: Runtime, meter: Meter): ReconcileHooks {
  for (const { name, help: description, type } of metrics.registry.getMetricsAsArray()) {
    if (name === PASS_SECONDS.name) continue;
    const source = metrics.registry.getSingleMetric(name) as Counter;
    const mirror =
      String(type) === "counter"
        ? meter.createObservableCounter(name, { description })
        : meter.createObservableGauge(name, { description });
    mirror.addCallback(async (result) => {
      for (const { value, labels } of (await source.get()).values) result.observe(value, labels);
    });
  }
  const histogram = meter.createHistogram(PASS_SECONDS.name, {
    advice: { explicitBucketBoundaries: PASS_SECONDS.buckets },
  });
  return {
    afterReconcile: ({ kind }, _, { seconds }) => histogram.record(seconds, { controller: kind.toLowerCase() }),
  };
}
