import { isTrue, type Obj } from "lull/kinds";
import { mapLimit } from "../../shared/util/concurrency.ts";
import type { TestCluster } from "../support/cluster.ts";
import { createAll, times } from "./fixtures.ts";
import { type HeavyInput, SUBJECTS, type Subject } from "./heavy-inputs.ts";
import { median, memoryOf, pidOf, timed, withCluster } from "./measure.ts";
import { watchProcesses } from "./processes.ts";
import type { Report } from "./report.ts";

/* One tenant brings a heavy input, and another makes new roots meanwhile. Each input has a cluster of its own. */

const ROOTS = 9;
/** The function works on an input for at least this long, so that its memory reaches its peak. */
const LEAST_MS = 15_000;

/** The median time from a root's creation until it is Ready. */
async function timeToReady(cluster: TestCluster, { kind, root }: Subject, namespace: string, prefix: string) {
  const done = new AbortController();
  const waiting = new Map<string, () => void>();
  const onChange = (_: string, each: Obj) => isTrue(each, "Ready") && waiting.get(each.metadata.name)?.();
  await cluster.watch(kind, onChange, { signal: done.signal, namespace: root(namespace, prefix).metadata.namespace });
  const spans = await mapLimit(times(ROOTS), 1, (i) =>
    timed(async () => {
      const ready = new Promise<void>((resolve) => waiting.set(`${prefix}-${i}`, resolve));
      await createAll(cluster, [root(namespace, `${prefix}-${i}`)]);
      await ready;
    }),
  );
  done.abort();
  return median(spans);
}

function measure(subject: Subject, { objects, repeat }: HeavyInput) {
  const { fn } = subject;
  return withCluster({ functions: fn }, async (cluster) => {
    const [heavy, quiet] = [await cluster.namespace("heavy"), await cluster.namespace("quiet")];
    // A Controller's new namespace would restart the source, which loses events.
    for (const name of fn === "tenancy" ? ["a", "b"].flatMap((each) => times(4).map((i) => `${each}-${i}`)) : [])
      await cluster.namespace(name);
    await subject.prepare(cluster, quiet);
    await cluster.namespace();
    await timeToReady(cluster, subject, quiet, "warm");
    await cluster.settled();
    const alone = await timeToReady(cluster, subject, quiet, "alone");

    const [pid, processes, began] = [pidOf(cluster, fn), watchProcesses(cluster, fn), Date.now()];
    await createAll(cluster, (objects?.(heavy) ?? []) as Obj[]);
    let isMeasuring = true;
    // A sweep may time out beside an input. The broker would try it again too.
    const load = (async () => {
      while (isMeasuring || Date.now() - began < LEAST_MS)
        await (repeat?.(cluster) ?? cluster.sweep(fn)).catch(() => {});
    })();
    const beside = await timeToReady(cluster, subject, quiet, "beside");
    isMeasuring = false;
    await load;
    processes.stop();
    if (pidOf(cluster, fn) !== pid) throw new Error(`${fn} ended beside this input`);
    return { alone, beside, peak: Math.max(processes.peak, memoryOf(pid).peak) };
  });
}

export default async (report: Report) => {
  for (const subject of SUBJECTS)
    for (const input of subject.inputs) {
      const { alone, beside, peak } = await measure(subject, input);
      console.log(`  ${subject.fn}: ${input.name}`);
      const [memory, time] = [`${Math.round(peak)} MiB`, `${Math.round(beside)} ms against ${Math.round(alone)}`];
      report.figure(`  peak memory against the limit, ${memory}`, peak / subject.mebibytes, "×", { atMost: 0.7 });
      report.figure(`  another tenant's new root, ${time}`, beside / alone, "×", { atMost: 3 });
    }
};
