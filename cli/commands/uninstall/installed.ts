import type { FunctionDef } from "../../../shared/api/define.ts";
import { PART_OF, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { remove } from "../../../shared/api/writes.ts";
import { CustomResourceDefinition, metadataOf, Namespace } from "../../../shared/kube/kinds.ts";
import { isTerminating, type Kind, type Obj, sameType } from "../../../shared/kube/objects.ts";
import type { Reader } from "../../../shared/kube/reader.ts";
import { TLS } from "../../../shared/server/admission/names.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { groupBy } from "../../../shared/util/values.ts";
import { objectsOf } from "../../manifests/install.ts";
import { installOptions } from "../../manifests/options.ts";
import { FUNCTIONS } from "../../registry.ts";
import { isInScope, type Scope } from "./scope.ts";
import type { Removal, Step } from "./steps.ts";

/** Lists the objects that functions install for their children to use. */
export function leftForWorkloads(functions: FunctionDef[]): Obj[] {
  return installOptions({ functions }).functions.flatMap(({ manifests = [] }) => manifests);
}

const isAmong = (kinds: Kind<unknown>[], object: Obj): boolean => kinds.some((kind) => sameType(kind, object));

/** The objects that an install may have, whatever its flags, and whose deletion harms nothing else. */
function removable(): Obj[] {
  const allOn = FUNCTIONS.flatMap(({ features = [] }) => features.map(({ setting }) => [setting.name, "true"]));
  const settings = { ...Object.fromEntries(allOn), [TLS.name]: "cert-manager" };
  const installs = [installOptions(), installOptions({ monitoring: true, oidc: true, settings })];
  const kept = leftForWorkloads(FUNCTIONS);
  const isLeft = (object: Obj): boolean =>
    isAmong([CustomResourceDefinition, Namespace], object) ||
    kept.some((left) => left.kind === object.kind && left.metadata.name === object.metadata.name);
  return installs.flatMap((options) => objectsOf(options)).filter((object) => !isLeft(object));
}

/** A step that deletes the install's objects of some kinds. */
export function installed({ only, but = [] }: { only?: Kind<unknown>[]; but?: Kind<unknown>[] }): Step {
  return async (read, scope) => {
    const chosen = removable().filter((object) => (!only || isAmong(only, object)) && !isAmong(but, object));
    const byType = groupBy(chosen, ({ apiVersion, kind }) => `${apiVersion} ${kind}`);
    return (await mapLimit([...byType.values()], 4, (alike) => findAll(alike, read, scope))).flat();
  };
}

/** Anyone can set a label, so outside the install's namespace an object must have one of the install's names too. */
async function findAll(alike: Obj[], read: Reader, scope: Scope): Promise<Removal[]> {
  const kind = alike[0] && (await read.discover(alike[0].apiVersion, alike[0].kind));
  if (!kind) return [];
  const names = new Set(alike.map(({ metadata }) => metadata.name));
  const atHome = alike.every(({ metadata }) => metadata.namespace === SYSTEM_NAMESPACE);
  const query = { namespace: atHome ? SYSTEM_NAMESPACE : undefined, labels: { matchLabels: PART_OF } };
  return read.list(metadataOf(kind), query, (object) => {
    const { namespace, name, ownerReferences = [] } = object.metadata;
    // What Knative makes of a Service has its labels, and goes with it.
    const isOurs = (namespace === SYSTEM_NAMESPACE || names.has(name)) && ownerReferences.length === 0;
    return isOurs && isInScope(scope, object) ? deletionOf(kind, object) : undefined;
  });
}

export function deletionOf(kind: Kind<unknown>, object: Obj): Removal | undefined {
  if (isTerminating(object)) return undefined;
  return { action: "delete", write: remove(kind, object, "lull is being uninstalled") };
}
