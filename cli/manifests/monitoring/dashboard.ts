import { INSTALL } from "../../../shared/api/install.ts";
import type { InstallOptions } from "../options.ts";
import { GENERATION_LAG, leaseAge } from "./alerts.ts";
import { METRIC, storedRoots } from "./state.ts";

const ROOT = "{{customresource_kind}} {{exported_namespace}} {{name}}";

interface Panel {
  title: string;
  unit?: string;
  /** Each query under its legend. */
  queries: Record<string, string>;
}

function panelsOf(options: InstallOptions): Panel[] {
  const declared = storedRoots(options.functions).flatMap(({ kind, gauges = [] }) => {
    const queries = gauges.map(({ name, keyLabel }) => [
      `${name} {{exported_namespace}} {{name}}${keyLabel ? ` {{${keyLabel}}}` : ""}`,
      `${METRIC}_${name}`,
    ]);
    return queries.length > 0 ? [{ title: kind.kind, queries: Object.fromEntries(queries) }] : [];
  });
  return [
    { title: "Time since the last sweep", unit: "s", queries: { "{{lease}}": leaseAge(options) } },
    {
      title: "Ready roots",
      queries: { "{{customresource_kind}}": `sum by (customresource_kind) (${METRIC}_root_condition{type="Ready"})` },
    },
    {
      title: "Roots that are not Ready",
      queries: { [`${ROOT}: {{reason}}`]: `1 - (${METRIC}_root_condition{type="Ready"} == 0)` },
    },
    { title: "Generations behind", queries: { [ROOT]: `${GENERATION_LAG} > 0` } },
    ...declared,
    {
      title: "Passes a second, while awake",
      queries: {
        "{{controller}} {{result}}":
          'sum by (controller, result) (rate(controller_runtime_reconcile_total{job=~".*lull-.*"}[5m]))',
      },
    },
    {
      title: "API calls a second, while awake",
      queries: { "{{job}} {{code}}": 'sum by (job, code) (rate(rest_client_requests_total{job=~".*lull-.*"}[5m]))' },
    },
  ];
}

export function dashboard(options: InstallOptions): object {
  const datasource = { type: "prometheus", uid: "$datasource" };
  const panels = panelsOf(options).map(({ title, unit, queries }, index) => ({
    id: index + 1,
    type: "timeseries",
    title,
    datasource,
    gridPos: { x: (index % 2) * 12, y: Math.floor(index / 2) * 8, w: 12, h: 8 },
    fieldConfig: { defaults: { unit }, overrides: [] },
    targets: Object.entries(queries).map(([legendFormat, expr], i) => ({
      refId: String.fromCharCode(65 + i),
      expr,
      legendFormat,
    })),
  }));
  return {
    uid: INSTALL.replace(".", "-"),
    title: INSTALL,
    schemaVersion: 39,
    time: { from: "now-6h", to: "now" },
    templating: { list: [{ name: "datasource", type: "datasource", query: "prometheus" }] },
    panels,
  };
}
