import { FUNCTION_LABEL, PART_OF, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { groupOf, type Kind, type Manifest, type Metadata, versionOf } from "../../shared/kube/objects.ts";

/** An object of the install. One of a namespaced kind is in the install's namespace, unless it says otherwise. */
export function manifest(
  { apiVersion, kind, namespaced }: Kind<unknown>,
  metadata: Metadata,
  fields: object = {},
): Manifest {
  const { name, namespace = namespaced ? SYSTEM_NAMESPACE : undefined, labels, ...rest } = metadata;
  return { apiVersion, kind, metadata: { name, namespace, labels: { ...PART_OF, ...labels }, ...rest }, ...fields };
}

/** Marks objects as one function's. */
export function ofFunction(name: string, objects: Manifest[]): Manifest[] {
  return objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, labels: { ...PART_OF, ...object.metadata.labels, [FUNCTION_LABEL]: name } },
  }));
}

/** The rule by which a webhook or an admission policy matches these operations on a kind. */
export function resourceRule(kind: Kind<unknown>, operations: string[], subresources: string[] = []): object {
  const resources = [kind.plural, ...subresources.map((each) => `${kind.plural}/${each}`)];
  const scope = kind.namespaced ? "Namespaced" : "Cluster";
  return { apiGroups: [groupOf(kind)], apiVersions: [versionOf(kind)], resources, operations, scope };
}
