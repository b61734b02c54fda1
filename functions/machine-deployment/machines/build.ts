import { controllerReference, sha256 } from "../../../shared/index.ts";
import { CHILD_NAME, labelsOf, Machine, type MachineSet } from "../api.ts";

/** How the names of a set's Machines start. It leaves room for a name that can be a host name. */
export function machinePrefixOf({ metadata }: MachineSet): string {
  return `${metadata.name.slice(0, 57).replace(/\.$/, "")}-`;
}

/** Takes a name for a new Machine, and adds it to `taken`. */
export function takeName(set: MachineSet, claimId: string, taken: Set<string>): string {
  for (let n = 0; ; n++) {
    const name = machinePrefixOf(set) + sha256(`${set.metadata.uid}/${claimId}/${n}`).slice(0, 5);
    if (taken.has(name)) continue;
    taken.add(name);
    return name;
  }
}

/** Of a template's metadata, only the labels and annotations are copied. */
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
