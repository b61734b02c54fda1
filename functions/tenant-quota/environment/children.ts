import type { Write } from "lull";
import { isOwnedBy, LimitRange, type Obj, ResourceQuota } from "lull/kinds";
import { detach, isOriginal, isOrphanedChild, madeAs, soleChildName } from "../copies.ts";
import { type Environment, labelsOf, namespacesOf, specOf } from "./api.ts";
import { unmarkCopy } from "./claim.ts";
import type { Observed } from "./observe.ts";

/** This field names a child, in both the spec and the status. */
export type NameField = "resourceQuotaName" | "limitRangeName";

export function childMetadata(root: Environment, field: NameField, annotations = {}): Obj["metadata"] {
  const { namespace, [field]: name } = specOf(root);
  return { name, namespace, labels: labelsOf(root), annotations: { ...annotations, ...madeAs({ namespace, name }) } };
}

/** Puts the name of the child in use into the status, if neither that nor the spec has one, as after a restore. */
export function withNameInUse(root: Environment, objects: Obj[], field: NameField): Environment {
  if (root.spec[field] || root.status?.[field]) return root;
  const here = objects.filter(({ metadata }) => metadata.namespace === root.spec.namespace);
  const name = soleChildName(root, here, labelsOf(root));
  return name ? { ...root, status: { ...root.status, [field]: name } } : root;
}

/** Picks the Environment's present child, and its former ones under another name or namespace. Copies are left out. */
export function childrenAmong<T extends Obj>(root: Environment, objects: T[], field: NameField): T[] {
  const spec = specOf(root);
  const owned = objects.filter((each) => isOwnedBy(each, root));
  // KubeGems and an earlier lull recorded no name. If that has changed since, a sole owned object is the former child.
  const mayHaveAnyName = !root.status?.[field] && root.metadata.generation !== 1 && owned.length === 1;
  return objects.filter((each) => {
    const { namespace = "", name } = each.metadata;
    const isPresent = namespace === spec.namespace && name === spec[field];
    if (!owned.includes(each)) return isPresent && isOrphanedChild(each, labelsOf(root));
    if (isPresent) return true;
    const isNamed = name === spec[field] || name === root.status?.[field] || mayHaveAnyName;
    return isOriginal(each) ?? (isNamed && namespacesOf(root).includes(namespace));
  });
}

/** Detaches the copies of an Environment's ResourceQuota, LimitRange and Namespace. */
export function detachCopies({ root, quotas, limitRanges, copies }: Observed): Write[] {
  const copiesAmong = (objects: Obj[], field: NameField): Obj[] => {
    const children = childrenAmong(root, objects, field);
    return objects.filter((each) => isOwnedBy(each, root) && !children.includes(each));
  };
  return [
    ...copiesAmong(quotas, "resourceQuotaName").map((copy) => detach(ResourceQuota, copy)),
    ...copiesAmong(limitRanges, "limitRangeName").map((copy) => detach(LimitRange, copy)),
    ...copies.flatMap(unmarkCopy),
  ];
}
