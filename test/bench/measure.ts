import { readFileSync } from "node:fs";
import { type ClusterOptions, TestCluster } from "../support/cluster.ts";

export function percentile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values: number[]) => percentile(values, 0.5);

/** Milliseconds that `work` took. */
export async function timed(work: () => Promise<unknown>) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** A process's resident memory now and at its peak, in MiB. Linux only. */
export function memoryOf(pid: number | undefined) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const field = (name: string) => Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)?.[1]) / 1024;
  return { resident: field("VmRSS"), peak: field("VmHWM") };
}

export const pidOf = (cluster: TestCluster, name: string) => cluster.dev.serving.get(name).running.get(0)?.child.pid;

/** The sum of a counter over its labels, since the function's process started. */
async function counterOf(cluster: TestCluster, name: string, metric: string) {
  const lines = (await (await cluster.fetch(name, "/metrics")).text()).split("\n");
  return lines
    .filter((line) => line.startsWith(`${metric}{`))
    .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

export const apiCallsOf = (cluster: TestCluster, name: string) =>
  counterOf(cluster, name, "rest_client_requests_total");

/** A cluster whose functions talk straight to the API server. */
export async function withCluster<T>(options: ClusterOptions, work: (cluster: TestCluster) => Promise<T>) {
  const cluster = new TestCluster({ proxy: false, ...options });
  try {
    return await work(await cluster.start());
  } finally {
    await cluster.stop();
  }
}

/** The seconds of CPU that a process has used, without its children. Linux only. */
export function cpuOf(pid: number | undefined) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

export type Cost = Awaited<ReturnType<typeof costOf>>;

/** The seconds that `work` takes, with a function's API calls and the seconds of CPU that it and the API server use. */
export async function costOf(cluster: TestCluster, name: string, work: () => Promise<unknown>) {
  const calls = await apiCallsOf(cluster, name);
  const cpu = () => [cpuOf(pidOf(cluster, name)), cpuOf(cluster.dev.plane.pidOf("kube-apiserver"))];
  const before = cpu();
  const seconds = (await timed(work)) / 1000;
  const [lull, server] = cpu().map((total, i) => total - before[i]);
  return { seconds, lull, server, calls: (await apiCallsOf(cluster, name)) - calls };
}

export const costText = ({ calls, lull, server }: Cost) =>
  `${calls} calls; CPU: lull ${lull.toFixed(1)} s, API server ${server.toFixed(1)} s`;
