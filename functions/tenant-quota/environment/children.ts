import { isOwnedBy, LimitRange, type Obj, ResourceQuota, type Write } from "../../../shared/index.ts";
import { detach, isOriginal } from "../copies.ts";
import { type Environment, namespacesOf, specOf } from "./api.ts";
import type { Observed } from "./observe.ts";

/** The field of the spec, and of the status, that names a child. */
export type NameField = "resourceQuotaName" | "limitRangeName";

/** Those of `objects` that are the Environment's child, or were under an earlier name or namespace. No copy is. */
export function childrenAmong<T extends Obj>(root: Environment, objects: T[], field: NameField): T[] {
  const spec = specOf(root);
  const owned = objects.filter((each) => isOwnedBy(each, root));
  // KubeGems and an earlier lull recorded no name. If that has changed since, a sole owned object is the former child.
  const mayHaveAnyName = !root.status?.[field] && root.metadata.generation !== 1 && owned.length === 1;
  return owned.filter((each) => {
    const { namespace = "", name } = each.metadata;
    if (namespace === spec.namespace && name === spec[field]) return true;
    const isNamed = name === spec[field] || name === root.status?.[field] || mayHaveAnyName;
    return isOriginal(each) ?? (isNamed && namespacesOf(root).includes(namespace));
  });
}

/** Detaches the ResourceQuotas and LimitRanges that name the Environment as their owner, but are not its children. */
export function detachCopies({ root, quotas, limitRanges }: Observed): Write[] {
  const copiesAmong = (objects: Obj[], field: NameField): Obj[] => {
    const children = childrenAmong(root, objects, field);
    return objects.filter((each) => isOwnedBy(each, root) && !children.includes(each));
  };
  return [
    ...copiesAmong(quotas, "resourceQuotaName").map((copy) => detach(ResourceQuota, copy)),
    ...copiesAmong(limitRanges, "limitRangeName").map((copy) => detach(LimitRange, copy)),
  ];
}
