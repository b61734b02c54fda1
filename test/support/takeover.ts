import * as k from "lull/kinds";
import { expect } from "vitest";
import { functionsIn } from "../../cli/registry.ts";
import { toYaml } from "../../cli/yaml.ts";
import { apisOf } from "../../shared/api/define.ts";
import { lullOn } from "../e2e/commands/use-lull.ts";
import type { TestCluster } from "./cluster.ts";
import { changesBetween, expectAsPlanned, snapshotOf } from "./foresight.ts";

/*
 * A takeover test calls `asFormerCluster`, stores the former operator's objects, and then calls `takeOver`. Its cluster
 * runs one function, without admission, and is used for nothing else before.
 */

/** Stops the function's events, and puts the former operator's CRDs in the place of lull's. */
export async function asFormerCluster(cluster: TestCluster, fn: string, crds: object[]) {
  await cluster.settled();
  cluster.dev.broker.transit = () => [];
  await cluster.kubectl(["delete", "crd", ...functionsIn(fn).flatMap(apisOf).map(k.crdNameOf)]);
  await cluster.kubectl(["create", "-f", "-"], toYaml(crds));
  await cluster.kubectl(["wait", "--for=condition=Established", "-f", "-"], toYaml(crds));
}

export interface Takeover {
  /** The kinds to compare: the roots, and all that they have or could touch. */
  kinds: k.Kind<unknown>[];
  /** Runs the documented steps that come between the plan and the install. */
  beforeInstall?(): Promise<unknown>;
  /** Waits for the state in which the takeover ends, such as each root's Ready condition. */
  ended(): Promise<unknown>;
  /** Picks the objects that are left out of the comparison. */
  ignores?(object: k.Obj): boolean;
}

/**
 * Runs `lull plan --all`, applies lull's CRDs, and lets the function run until all is at rest. It checks that the plan
 * had said what happened. `changes` lists that, apart from status, as `create Kind/namespace/name`, `delete ...` or
 * `change Kind/namespace/name /json/pointer`. `unmarked` is the same without lull's marks, owners and finalizers.
 */
export async function takeOver(cluster: TestCluster, fn: string, { kinds, beforeInstall, ended, ignores }: Takeover) {
  const { json, text } = lullOn(cluster);
  const before = await snapshotOf(cluster, kinds, ignores);
  const plan = await json(["plan", "--all"]);
  expect(plan).toMatchObject({ atRest: true, summary: { failed: 0 } });

  await beforeInstall?.();
  const crds = await text(["manifests", "--crds-only", "--no-admission", "--functions", fn]);
  await cluster.kubectl(["apply", "-f", "-"], crds);
  await cluster.kubectl(["wait", "--for=condition=Established", "-f", "-"], crds);
  cluster.restoreTransit();
  // The API server takes a moment to serve a changed schema, and a pass fails until then.
  const sweep = async () => {
    await cluster.settled();
    const { changes, failed, deferred } = await cluster.sweep(fn);
    return changes + failed + deferred === 0;
  };
  await cluster.until("a sweep that changes nothing", sweep);
  await ended();
  await cluster.until("a sweep that changes nothing", sweep);

  const after = await snapshotOf(cluster, kinds, ignores);
  expectAsPlanned(plan, before, after, { kinds, ignores });
  return { plan, before, after, ...changesBetween(before, after) };
}
