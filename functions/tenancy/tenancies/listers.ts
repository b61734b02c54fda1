import type { ObserveContext } from "lull";
import { ConfigMap, Deployment, isTerminating, Namespace, Pod, referenceTo, Secret, Service } from "lull/kinds";
import { Controller, entriesOf, otherNamespacesIn } from "../api.ts";
import { applierStateOf } from "../applier.ts";
import { controllerText } from "../release/annotations.ts";
import { mayDo } from "../release/rights.ts";
import { listedNamespaces } from "../spec.ts";

/* A namespace stays while a Controller lists it. Anyone can list one, so a Controller needs a release or a right there. */

/** An applier that may create one of these kinds in a namespace has a right there. */
const USUAL_KINDS = [Namespace, Deployment, Pod, Service, ConfigMap, Secret];

/** Names a Controller that keeps a namespace. That is the root itself, if a fresh copy of its spec lists the namespace. */
export async function findLister(name: string, root: Controller, ctx: ObserveContext): Promise<string | undefined> {
  const isRoot = ({ metadata }: Controller): boolean => metadata.uid === root.metadata.uid;
  const listers = await ctx.read.list(Controller, {}, (each) =>
    lists(each, name) && !(isRoot(each) && isTerminating(each))
      ? { controller: referenceTo(each), hasRelease: hasReleaseIn(each, name) }
      : undefined,
  );
  const proven = listers.find(({ controller }) => isRoot(controller)) ?? listers.find(({ hasRelease }) => hasRelease);
  if (proven) return controllerText(proven.controller);
  for (const { controller } of listers) if (await hasRightIn(controller, name, ctx)) return controllerText(controller);
  return undefined;
}

function lists(controller: Controller, name: string): boolean {
  const reached = [...entriesOf(controller).values()].flatMap(otherNamespacesIn);
  return listedNamespaces(controller).includes(name) || reached.includes(name);
}

/** A release counts without any right, since its objects stay when a role is unbound. The former operator's has no state. */
function hasReleaseIn(controller: Controller, name: string): boolean {
  return [...entriesOf(controller).values()].some(({ namespace, chartMessages }) =>
    chartMessages.some(({ state, revision, otherNamespaces = [] }) =>
      namespace === name ? revision !== undefined || state === undefined : otherNamespaces.includes(name),
    ),
  );
}

async function hasRightIn(controller: Controller, name: string, ctx: ObserveContext): Promise<boolean> {
  if ((await applierStateOf(controller, ctx)) === "refused") return false;
  for (const kind of USUAL_KINDS)
    if (await mayDo({ verb: "create", kind, namespace: kind.namespaced ? name : undefined }, controller, ctx))
      return true;
  return false;
}
