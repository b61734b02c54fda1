import { expect, it } from "vitest";
import { functionsIn } from "../registry.ts";
import { mistakesInMounts } from "./mounts.ts";
import { installOptions } from "./options.ts";

it.each([
  { mounts: ["shop=a", "shop/templates=b", "shop/templates/tests=b"] },
  { mounts: ["/etc=a"], mistake: `"/etc" is not a chart's name` },
  { mounts: ["shop=a", "shop/../b=b"], mistake: `"shop/../b" is not a chart's name` },
  { mounts: ["shop=a", "shop/..data=b"], mistake: `"shop/..data" is not a chart's name` },
  { mounts: ["shop=A"], mistake: `"A" is not a ConfigMap's name` },
  { mounts: ["shop=a", "shop=b"], mistake: '"shop" is given twice' },
  { mounts: ["shop/templates=a"], mistake: 'needs a mount of "shop" too' },
  { mounts: ["shop=a"], options: { functions: functionsIn("sites") }, mistake: "only tenancy reads charts" },
  { mounts: ["shop=a"], options: { settings: { CHART_HOME: "charts" } }, mistake: "must be an absolute path" },
])("judges $mounts: $mistake", ({ mounts, options, mistake }) => {
  const chartMounts = mounts.map((each) => each.split("=")).map(([folder, configMap]) => ({ folder, configMap }));
  const [first] = mistakesInMounts(installOptions({ ...options, chartMounts }));
  expect(first).toEqual(mistake && expect.stringContaining(mistake));
});
