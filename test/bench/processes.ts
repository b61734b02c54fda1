import { readFileSync } from "node:fs";
import type { TestCluster } from "../support/cluster.ts";
import { pidOf } from "./measure.ts";

/** Samples the function and its children. Helm's program is in memory once, however many run. */
export function watchProcesses(cluster: TestCluster, name = "tenancy") {
  const seen = { peak: 0, helms: new Set<string>(), stop: () => clearInterval(timer) };
  const read = (path: string) => {
    try {
      return readFileSync(`/proc/${path}`, "utf8");
    } catch {
      return "";
    }
  };
  const mib = (pid: string, field: string) =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(read(`${pid}/status`))?.[1] ?? 0) / 1024;
  const timer = setInterval(() => {
    const pid = String(pidOf(cluster, name));
    // Between fork and exec a child still has the function's pages.
    const helms = read(`${pid}/task/${pid}/children`)
      .split(" ")
      .filter((child) => child && read(`${child}/comm`) === "helm\n");
    for (const helm of helms) seen.helms.add(helm);
    const own = helms.reduce((sum, helm) => sum + mib(helm, "RssAnon"), mib(pid, "VmRSS"));
    seen.peak = Math.max(seen.peak, own + Math.max(0, ...helms.map((helm) => mib(helm, "RssFile"))));
  }, 20);
  return seen;
}
