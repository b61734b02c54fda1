import { expect, it } from "vitest";
import { signalsIn } from "./signals.ts";

const both = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector" };

it.each([
  [{}, []],
  [both, ["TRACES", "METRICS"]],
  [{ OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: "http://collector/m" }, ["METRICS"]],
  [{ ...both, OTEL_METRICS_EXPORTER: "none" }, ["TRACES"]],
  [{ ...both, OTEL_SDK_DISABLED: "TRUE" }, []],
])("with %o pushes %o", (env, signals) => expect(signalsIn(env)).toEqual(signals));
