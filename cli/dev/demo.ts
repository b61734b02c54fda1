import { existsSync } from "node:fs";
import { type FunctionDef, rootKinds } from "../../shared/api/define.ts";
import { conditionOf, isTrue } from "../../shared/kube/conditions.ts";
import { Namespace } from "../../shared/kube/kinds.ts";
import { keyOf, keyText, type Obj, placeOf } from "../../shared/kube/objects.ts";
import { plain } from "../../shared/util/terminal.ts";
import { packagePath } from "../paths.ts";
import { readObjects } from "../yaml.ts";
import type { DevCluster } from "./cluster.ts";
import { until } from "./loopback.ts";

export function demoObjectsOf({ name }: FunctionDef): Obj[] {
  const path = packagePath(`functions/${name}/examples/demo.yaml`);
  return existsSync(path) ? readObjects(path) : [];
}

/** A new namespace restarts the source and wakes every function, so the demo's are made before anything watches. */
export async function prepareDemo({ applier, options }: DevCluster): Promise<void> {
  await applier.apply(options.install.functions.flatMap(demoObjectsOf).filter(({ kind }) => kind === Namespace.kind));
}

/** Applies each function's `examples/demo.yaml`, and tells what to try next. */
export async function runDemo(cluster: DevCluster): Promise<void> {
  const { applier, options, plane, signal } = cluster;
  const commands: string[] = [];
  for (const fn of options.install.functions) {
    console.log(`demo: applying functions/${fn.name}/examples/demo.yaml`);
    const roots: Obj[] = [];
    for (const object of demoObjectsOf(fn)) {
      // Admission refuses an object whose parent is not reconciled yet.
      const what = `${keyText(keyOf(object))} to be accepted`;
      const applied = await until(what, () => applier.apply([object]), signal, 30_000);
      if (rootKinds(fn).some(({ kind }) => kind === object.kind)) roots.push(...applied);
    }
    if (options.simulate) for (const root of roots) await awaitReady(cluster, root);
    if (roots[0]) commands.push(...(await commandsFor(cluster, fn, roots[0])));
  }
  const setUp = [`export KUBECONFIG=${plane.kubeconfig}`, `alias kubectl=${plane.programs.kubectl}`];
  console.log(
    `\ndemo: done. Try these in another terminal; Ctrl-C here stops everything.\n\n${[...setUp, ...commands].map((line) => `  ${line}\n`).join("")}`,
  );
}

async function awaitReady({ applier, broker, signal }: DevCluster, root: Obj): Promise<void> {
  const kind = await applier.kindOf(root);
  const find = async (): Promise<Obj | undefined> => {
    const stored = await applier.read.get(kind, placeOf(root));
    return stored && isTrue(stored, "Ready") ? stored : undefined;
  };
  const name = keyText(keyOf(root));
  // The user may have changed the example in a cluster that is resumed, which is no reason to stop it.
  const ready = await until(name, find, signal, 60_000 + broker.filterLagMs).catch(() => signal.throwIfAborted());
  const outcome = ready ? `is Ready: ${conditionOf(ready, "Ready")?.message}` : "is not Ready; see its status";
  console.log(plain(`demo: ${name} ${outcome}`));
}

async function commandsFor({ applier, serving }: DevCluster, fn: FunctionDef, root: Obj): Promise<string[]> {
  const { plural } = await applier.kindOf(root);
  const { namespace } = root.metadata;
  return [
    `kubectl get ${plural}${namespace ? ` -n ${namespace}` : ""}`,
    `curl -X POST '${serving.get(fn.name).url}/reconcile/${keyText(keyOf(root))}?dryRun=true'`,
  ];
}
