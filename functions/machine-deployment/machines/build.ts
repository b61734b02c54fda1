import { controllerReference, sha256 } from "../../../shared/index.ts";
import { CHILD_NAME, labelsOf, Machine, type MachineSet, machinePrefixOf } from "../api.ts";

/** Chooses a free name for a new Machine, and adds it to `taken`. */
export function takeName(set: MachineSet, claimId: string, taken: Set<string>): string {
  for (let n = 0; ; n++) {
    const name = machinePrefixOf(set) + sha256(`${set.metadata.uid}/${claimId}/${n}`).slice(0, 5);
    if (taken.has(name)) continue;
    taken.add(name);
    return name;
  }
}

/** Builds a Machine from its set's template. Only the labels and annotations of the template's metadata are copied. */
export function machineFor(set: MachineSet, name: string): Machine {
  const { template } = set.spec;
  return {
    apiVersion: Machine.apiVersion,
    kind: Machine.kind,
    metadata: {
      name,
      namespace: set.metadata.namespace,
      labels: labelsOf(template),
      annotations: { ...template.metadata?.annotations, [CHILD_NAME]: name },
      ownerReferences: [controllerReference(set)],
    },
    spec: template.spec ?? {},
  };
}
