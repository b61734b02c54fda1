import { existsSync } from "node:fs";
import type { FunctionDef } from "../../shared/api/define.ts";
import { PROJECT } from "../../shared/api/install.ts";
import { asRoot, hasLabelsOf } from "../../shared/api/labelled.ts";
import { conditionOf, isTrue } from "../../shared/kube/conditions.ts";
import { Namespace } from "../../shared/kube/kinds.ts";
import { type Kind, keyOf, keyText, type Obj, placeOf, sameKind } from "../../shared/kube/objects.ts";
import { plain } from "../../shared/util/terminal.ts";
import { groupBy } from "../../shared/util/values.ts";
import { packagePath } from "../paths.ts";
import { readObjects } from "../yaml.ts";
import type { DevCluster } from "./cluster.ts";
import { until } from "./loopback.ts";

interface DemoRoot {
  fn: FunctionDef;
  kind: Kind;
  root: Obj;
}

/** A project has one example for all its functions. */
function demoPathOf({ name }: FunctionDef): string {
  return PROJECT ? "examples/demo.yaml" : `functions/${name}/examples/demo.yaml`;
}

export function demoObjectsOf(fn: FunctionDef): Obj[] {
  const path = packagePath(demoPathOf(fn));
  if (!existsSync(path)) throw new Error(`--demo: there is no ${path}`);
  return readObjects(path);
}

/** A new namespace restarts the source and wakes every function, so the demo's are made before anything watches. */
export async function prepareDemo({ applier, options }: DevCluster): Promise<void> {
  await applier.apply(options.install.functions.flatMap(demoObjectsOf).filter(({ kind }) => kind === Namespace.kind));
}

/** Applies each function's `examples/demo.yaml`, and tells what to try next. */
export async function runDemo(cluster: DevCluster): Promise<void> {
  const { applier, options, plane, signal } = cluster;
  const commands: string[] = [];
  for (const [path, functions] of groupBy(options.install.functions, demoPathOf)) {
    console.log(`demo: applying ${path}`);
    const roots: DemoRoot[] = [];
    for (const object of functions.slice(0, 1).flatMap(demoObjectsOf)) {
      // Admission refuses an object whose parent is not reconciled yet.
      const what = `${keyText(keyOf(object))} to be accepted`;
      const applied = await until(what, () => applier.apply([object]), signal, 30_000);
      roots.push(...applied.flatMap((each) => asDemoRoot(each, functions)));
    }
    if (options.simulate) for (const root of roots) await awaitReady(cluster, root);
    if (roots[0]) commands.push(...commandsFor(cluster, roots[0]));
  }
  const setUp = [`export KUBECONFIG=${plane.kubeconfig}`, `alias kubectl=${plane.programs.kubectl}`];
  console.log(
    `\ndemo: done. Try these in another terminal; Ctrl-C here stops everything.\n\n${[...setUp, ...commands].map((line) => `  ${line}\n`).join("")}`,
  );
}

function asDemoRoot(root: Obj, functions: FunctionDef[]): DemoRoot[] {
  return functions.flatMap((fn) =>
    fn.roots.flatMap(({ kind }) => (sameKind(kind, root) && hasLabelsOf(kind, root) ? [{ fn, kind, root }] : [])),
  );
}

async function awaitReady({ applier, broker, signal }: DevCluster, { kind, root }: DemoRoot): Promise<void> {
  const find = async (): Promise<Obj | undefined> => {
    const stored = await applier.read.get(kind, placeOf(root));
    const view = stored && asRoot(kind, stored);
    return view && isTrue(view, "Ready") ? view : undefined;
  };
  const name = keyText(keyOf(root));
  // The user may have changed the example in a cluster that is resumed, which is no reason to stop it.
  const ready = await until(name, find, signal, 60_000 + broker.filterLagMs).catch(() => signal.throwIfAborted());
  const outcome = ready ? `is Ready: ${conditionOf(ready, "Ready")?.message}` : "is not Ready; see its status";
  console.log(plain(`demo: ${name} ${outcome}`));
}

function commandsFor({ serving }: DevCluster, { fn, kind, root }: DemoRoot): string[] {
  const { namespace } = root.metadata;
  return [
    `kubectl get ${kind.plural}${namespace ? ` -n ${namespace}` : ""}`,
    `curl -X POST '${serving.get(fn.name).url}/reconcile/${keyText(keyOf(root))}?dryRun=true'`,
  ];
}
