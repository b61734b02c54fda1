import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll, expect, it } from "vitest";
import { listenOnLoopback } from "../../../cli/dev/loopback.ts";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { useCluster } from "../../support/use-cluster.ts";

const received = [];
const keys = new Set();
const receiver = createServer(async (request, response) => {
  keys.add(request.headers["x-key"]);
  received.push(await json(request).catch(() => ({})));
  response.writeHead(200, { "content-type": "application/json" }).end("{}");
});
const port = await listenOnLoopback(receiver);
afterAll(() => receiver.close().closeAllConnections());

// With so long a delay, only the flush at SIGTERM sends anything.
const settings = {
  OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}`,
  OTEL_BSP_SCHEDULE_DELAY: "600000",
  OTEL_EXPORTER_OTLP_HEADERS: "x-key=open",
  OTEL_SERVICE_NAME: "bundles",
  OTEL_RESOURCE_ATTRIBUTES: "site=east",
};
const cluster = useCluster({ functions: "bundle-state", settings });

it("pushes one connected trace for an event, and its metrics, before it exits", async () => {
  const [traceId, caller] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
  const at = { namespace: "default", name: "traced" };
  cluster.dev.broker.transit = () => [];
  await cluster.apply([
    { apiVersion: Bundle.apiVersion, kind: Bundle.kind, metadata: at, spec: { selector: { matchLabels: { a: "b" } } } },
  ]);

  const attributes = { type: "dev.knative.apiserver.ref.add", traceparent: `00-${traceId}-${caller}-01` };
  expect((await cluster.event("bundle-state", attributes, { kind: Bundle.kind, ...at })).status).toBe(200);
  await cluster.dev.serving.get("bundle-state").scaleToZero();

  const spans = received.flatMap(({ resourceSpans = [] }) =>
    resourceSpans.flatMap(({ scopeSpans }) => scopeSpans[0].spans),
  );
  const childrenOf = (id: string) => spans.filter(({ parentSpanId }) => parentSpanId === id);
  const [event] = childrenOf(caller);
  const [pass] = childrenOf(event.spanId);
  expect(new Set(spans.map((span) => span.traceId))).toEqual(new Set([traceId]));
  expect([event.name, pass.name]).toEqual(["event changed", "pass ResourceBundleState"]);
  expect(childrenOf(pass.spanId)).toHaveLength(spans.length - 2);
  expect(new Set(childrenOf(pass.spanId).map(({ name }) => name))).toEqual(new Set(["GET", "PATCH"]));

  const { attributes: resource } = received.find(({ resourceSpans }) => resourceSpans).resourceSpans[0].resource;
  expect(Object.fromEntries(resource.map(({ key, value }) => [key, value.stringValue]))).toMatchObject({
    "service.name": "bundles",
    site: "east",
  });
  expect([...keys]).toEqual(["open"]);

  const metrics = received.flatMap(({ resourceMetrics = [] }) =>
    resourceMetrics.flatMap(({ scopeMetrics }) => scopeMetrics[0].metrics),
  );
  const last = (name: string) => metrics.findLast((each) => each.name === name);
  expect(last("controller_runtime_reconcile_total").sum.dataPoints).toMatchObject([{ asDouble: 1 }]);
  expect(last("controller_runtime_reconcile_time_seconds").histogram.dataPoints).toMatchObject([{ count: 1 }]);
});
