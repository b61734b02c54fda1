import type { Env } from "../../api/settings.ts";

export type Signal = "TRACES" | "METRICS";

/** Lists the signals that OpenTelemetry's standard variables give an endpoint for, and do not turn off. */
export function signalsIn(env: Env): Signal[] {
  const read = (name: string): string => env[`OTEL_${name}`]?.trim() ?? "";
  if (read("SDK_DISABLED").toLowerCase() === "true") return [];
  const isOn = (signal: Signal): boolean =>
    Boolean(read("EXPORTER_OTLP_ENDPOINT") || read(`EXPORTER_OTLP_${signal}_ENDPOINT`)) &&
    read(`${signal}_EXPORTER`) !== "none";
  return (["TRACES", "METRICS"] as const).filter(isOn);
}
