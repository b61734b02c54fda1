import { isApi } from "../../../shared/api/crd.ts";
import { type FunctionDef, rootKinds } from "../../../shared/api/define.ts";
import { DaemonSet, Deployment, metadataOf } from "../../../shared/kube/kinds.ts";
import { kubectl, kubectlPatch } from "../../../shared/kube/kubectl.ts";
import { groupOf, type Kind, type NamespacedName, placeOf } from "../../../shared/kube/objects.ts";
import type { Installation } from "./check.ts";
import { isAllowed } from "./rbac.ts";

/** A Deployment or DaemonSet of a replaced operator that runs, and that may still write. */
export interface Operator {
  fn: FunctionDef;
  /** Its kind, namespace and name. */
  workload: string;
  account: Required<NamespacedName>;
  /** The plurals of the kinds that it may update. */
  writable: string[];
  /** The command that stops its pods, and that can be undone. */
  stop: string;
}

/** A DaemonSet cannot be scaled, so it is given a node selector that no Node matches. */
const ON_NO_NODE = { spec: { template: { spec: { nodeSelector: { "lull.dev/stopped": "true" } } } } };

/** Finds the replaced operators that still run. One that has lost its permissions does no harm, and is left out. */
export async function runningOperators(installation: Installation): Promise<Operator[]> {
  const { read, install } = installation;
  const operators: Operator[] = [];
  for (const kind of [Deployment, DaemonSet] as Kind<Deployment | DaemonSet>[]) {
    for (const at of await read.list(metadataOf(kind), {}, placeOf)) {
      const fn = install.functions.find(({ replaces }) => replaces?.programs.test(at.name));
      const workload = fn && (await read.get(kind, at));
      if (!fn || !workload || !wantsPods(workload)) continue;
      const { serviceAccountName: name = "default" } = workload.spec?.template.spec ?? {};
      const account = { namespace: at.namespace ?? "", name };
      const writable = await writableBy(account, fn, installation);
      const stop =
        kind === Deployment ? kubectl("scale", kind, at, "--replicas=0") : kubectlPatch(kind, at, ON_NO_NODE);
      if (writable.length > 0)
        operators.push({ fn, workload: `${kind.kind} ${at.namespace}/${at.name}`, account, writable, stop });
    }
  }
  return operators;
}

function wantsPods(workload: Deployment | DaemonSet): boolean {
  return workload.kind === Deployment.kind
    ? Boolean((workload as Deployment).spec?.replicas)
    : Boolean((workload as DaemonSet).status?.desiredNumberScheduled);
}

async function writableBy(account: NamespacedName, fn: FunctionDef, { rest }: Installation): Promise<string[]> {
  const writable: string[] = [];
  for (const kind of [...rootKinds(fn).filter(isApi), ...(fn.replaces?.kinds ?? [])])
    if (await isAllowed(rest, account, { verb: "update", group: groupOf(kind), resource: kind.plural }))
      writable.push(kind.plural);
  return writable;
}
