import { inSystem, PART_OF, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { ApiServerSource, KnativeService, WIRING_KINDS } from "../../../shared/knative/kinds.ts";
import { conditionOf } from "../../../shared/kube/conditions.ts";
import { Deployment, guessedPlural } from "../../../shared/kube/kinds.ts";
import { crdNameOf, type Kind, sameType } from "../../../shared/kube/objects.ts";
import { forFindingRoots, type Reader } from "../../../shared/kube/reader.ts";
import { objectsOf } from "../../manifests/install.ts";
import { APPLY_AGAIN, type Fault, type Finding, type Installation } from "./check.ts";

/** Checks that Knative's kinds are served and its programs run. */
export async function checkKnative({ read }: Installation): Promise<Finding> {
  const faults: Fault[] = [];
  for (const kind of WIRING_KINDS) {
    if (await read.discover(kind.apiVersion, kind.kind)) continue;
    const cure = `install Knative ${kind === KnativeService ? "Serving" : "Eventing"}, and then lull`;
    faults.push({ fault: `the cluster does not serve ${crdNameOf(kind)}`, cure });
  }
  for (const namespace of ["knative-serving", "knative-eventing"]) {
    for (const { metadata, spec, status } of await read.list(Deployment, { namespace })) {
      // Knative keeps some Deployments at zero replicas until they are needed.
      if (spec?.replicas === 0 || status?.availableReplicas) continue;
      faults.push({
        fault: `Deployment ${namespace}/${metadata.name} has no available pod`,
        cure: `see why with: kubectl describe -n ${namespace} deployment ${metadata.name}`,
      });
    }
  }
  return { summary: "Serving and Eventing are installed", faults };
}

/** Checks lull's own objects of Knative's kinds. */
export async function checkWiring({ read, install }: Installation): Promise<Finding> {
  const expected = objectsOf(install);
  const parts = WIRING_KINDS.flatMap((kind) =>
    expected.filter((object) => sameType(kind, object)).map(({ metadata }) => faultsOfPart(read, kind, metadata.name)),
  );
  return {
    summary: `${parts.length} Services, Triggers, sources and the Broker are Ready`,
    faults: (await Promise.all([missingKinds(read), ...parts])).flat(),
  };
}

async function faultsOfPart(read: Reader, kind: Kind, name: string): Promise<Fault[]> {
  const object = await read.get(kind, inSystem(name));
  if (!object) return [{ fault: `${kind.kind} ${name} is missing`, cure: APPLY_AGAIN }];
  const ready = conditionOf(object, "Ready");
  if (ready?.status === "True") return [];
  const why = [ready?.reason, ready?.message].filter(Boolean).join(": ") || "Knative has given no reason";
  const cure = `mend what this names: kubectl describe -n ${SYSTEM_NAMESPACE} ${crdNameOf(kind)} ${name}`;
  return [{ fault: `${kind.kind} ${name} is not Ready: ${why}`, cure }];
}

/** Lists the kinds that end a source. An adapter that lacks one kind sends nothing for any. */
async function missingKinds(read: Reader): Promise<Fault[]> {
  const faults: Fault[] = [];
  const query = { namespace: SYSTEM_NAMESPACE, labels: { matchLabels: PART_OF } };
  for (const { metadata, spec } of await forFindingRoots(read).list(ApiServerSource, query))
    for (const { apiVersion, kind } of spec.resources) {
      if (await read.discover(apiVersion, { plural: guessedPlural(kind) })) continue;
      faults.push({
        fault: `ApiServerSource ${metadata.name} sends no event at all, since the cluster does not serve ${apiVersion} ${kind}`,
        cure: "install that kind's CRD, or apply lull's manifests without the function or the setting that watches it",
      });
    }
  return faults;
}
