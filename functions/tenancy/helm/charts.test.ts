import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { mountConfigMap } from "../testing/kubelet.ts";
import { configMapChart, directoryChart, openChart } from "./charts.ts";

const chartOf = (data: Record<string, string>) => configMapChart({ metadata: { name: "chart" }, data });

it.each([
  ["version: dev\n", "dev"],
  ['\uFEFFversion: "my build" # note\r\nname: a\r\n', "my build"],
  ["version: 1.0\n", undefined],
  ["version: v1.2.3-rc.1+7\r\n", undefined],
  ["dependencies:\n  - version: any\nversion: '1'\n", undefined],
])("stands in for the version of %j only if helm would refuse it", async (text, version) => {
  const chart = await openChart(chartOf({ "Chart.yaml": text }).packed);

  expect(chart.version).toBe(version);
  expect(String(chart.tree.get("Chart.yaml")).includes("0.0.0-lull")).toBe(version !== undefined);
});

it.each(["a__..__b", "__a", "a__", "a____b"])("refuses the key %s", (key) => {
  expect(() => chartOf({ [key]: "" })).toThrow("is no path inside a chart");
});

it("reads nested mounts of ConfigMaps once, with the digest that their keys give", async ({ onTestFinished }) => {
  const home = mkdtempSync(join(tmpdir(), "lull-chart-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const top = { ".helmignore": "*.md", "Chart.yaml": "name: web" };
  mountConfigMap(join(home, "web"), top);
  mountConfigMap(join(home, "web/templates"), { "_helpers.tpl": "text" });
  const { packed, digest } = await directoryChart(home, "web");

  expect([...packed.keys()]).toEqual([".helmignore", "Chart.yaml", "templates/_helpers.tpl"]);
  expect(digest).toBe(chartOf({ ...top, "templates___helpers.tpl": "text" }).digest);

  mountConfigMap(join(home, "web"), top, true);
  expect((await directoryChart(home, "web")).digest).toBe(digest);
  mountConfigMap(join(home, "web/templates"), { "_helpers.tpl": "edited" }, true);
  expect((await directoryChart(home, "web")).digest).not.toBe(digest);
});
