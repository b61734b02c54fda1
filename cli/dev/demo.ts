import { existsSync } from "node:fs";
import { type FunctionDef, rootKinds } from "../../shared/api/define.ts";
import { conditionOf, isTrue } from "../../shared/kube/conditions.ts";
import { Namespace } from "../../shared/kube/kinds.ts";
import { keyOf, keyText, type Obj, placeOf } from "../../shared/kube/objects.ts";
import { packagePath } from "../paths.ts";
import { readObjects } from "../yaml.ts";
import type { DevCluster } from "./cluster.ts";
import { until } from "./loopback.ts";

interface Example {
  fn: FunctionDef;
  objects: Obj[];
}

export function demoObjectsOf({ name }: FunctionDef): Obj[] {
  const path = packagePath(`functions/${name}/examples/demo.yaml`);
  return existsSync(path) ? readObjects(path) : [];
}

/** Applies each function's `examples/demo.yaml`, and tells what to try next. */
export class Demo {
  readonly #cluster: DevCluster;
  readonly #examples: Example[];

  constructor(cluster: DevCluster) {
    this.#cluster = cluster;
    this.#examples = cluster.options.install.functions.map((fn) => ({ fn, objects: demoObjectsOf(fn) }));
  }

  /** A new namespace restarts the source and wakes every function, so the demo's are made before anything watches. */
  async prepare(): Promise<void> {
    await this.#cluster.applier.apply(
      this.#examples.flatMap(({ objects }) => objects.filter(({ kind }) => kind === Namespace.kind)),
    );
  }

  async run(): Promise<void> {
    const { applier, options, plane } = this.#cluster;
    const commands: string[] = [];
    for (const { fn, objects } of this.#examples) {
      console.log(`demo: applying functions/${fn.name}/examples/demo.yaml`);
      const roots: Obj[] = [];
      for (const object of objects) {
        // Admission refuses an object whose parent is not reconciled yet.
        const applied = await until(
          `${keyText(keyOf(object))} to be accepted`,
          () => applier.apply([object]),
          this.#cluster.signal,
          30_000,
        );
        if (rootKinds(fn).some(({ kind }) => kind === object.kind)) roots.push(...applied);
      }
      if (options.simulate) for (const root of roots) await this.#awaitReady(root);
      if (roots[0]) commands.push(...(await this.#commandsFor(fn, roots[0])));
    }
    const setUp = [`export KUBECONFIG=${plane.kubeconfig}`, `alias kubectl=${plane.programs.kubectl}`];
    console.log(
      `\ndemo: done. Try these in another terminal; Ctrl-C here stops everything.\n\n${[...setUp, ...commands].map((line) => `  ${line}\n`).join("")}`,
    );
  }

  async #awaitReady(root: Obj): Promise<void> {
    const { applier, signal } = this.#cluster;
    const kind = await applier.kindOf(root);
    const find = async (): Promise<Obj | undefined> => {
      const stored = await applier.read.get(kind, placeOf(root));
      return stored && isTrue(stored, "Ready") ? stored : undefined;
    };
    const name = keyText(keyOf(root));
    // The user may have changed the example in a cluster that is resumed, which is no reason to stop it.
    const ready = await until(name, find, signal, 60_000).catch(() => signal.throwIfAborted());
    console.log(
      ready
        ? `demo: ${name} is Ready: ${conditionOf(ready, "Ready")?.message}`
        : `demo: ${name} is not Ready; see its status`,
    );
  }

  async #commandsFor(fn: FunctionDef, root: Obj): Promise<string[]> {
    const { plural } = await this.#cluster.applier.kindOf(root);
    const { namespace } = root.metadata;
    return [
      `kubectl get ${plural}${namespace ? ` -n ${namespace}` : ""}`,
      `curl -X POST '${this.#cluster.serving.get(fn.name).url}/reconcile/${keyText(keyOf(root))}?dryRun=true'`,
    ];
  }
}
