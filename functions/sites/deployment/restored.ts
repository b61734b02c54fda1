import { apply, patch, type Result, type Write } from "lull";
import { Deployment, isOrphanWith, isRestored, isTerminating, nameOf } from "lull/kinds";
import type { EDeployment } from "./api.ts";
import { childFor, childNameOf, type DeploymentSpec, hashOf, labelsFor, specFor } from "./child.ts";
import type { DeploymentView } from "./view.ts";

/* A backup tool brings a child back with no owner, and makes itself the manager of every field. */

/** Whether a Deployment has no controller, and has the name and labels of this target's child. */
export function isOrphanOf(root: EDeployment, target: string, seen: DeploymentView): boolean {
  return nameOf(seen) === childNameOf(nameOf(root), target) && isOrphanWith(seen, labelsFor(root, target));
}

/** Gives an orphan's size, if its hash shows that lull set it. */
export function sizeSetByLull({ hash, replicas }: DeploymentView, spec: DeploymentSpec): number | undefined {
  return hash === hashOf({ ...spec, replicas }) ? replicas : undefined;
}

/**
 * Takes back a former child that a restored root was keeping. The status that listed it is lost, so only its hash tells
 * it from a copy. The hash also shows that the apply changes nothing else.
 */
export function takeBackFormer(root: EDeployment, seen: DeploymentView): Write[] {
  if (!isRestored(root) || isTerminating(seen) || !isOrphanOf(root, seen.target, seen)) return [];
  try {
    const spec = specFor(root, seen.target);
    const same = [spec, { ...spec, replicas: seen.replicas }].find((each) => hashOf(each) === seen.hash);
    return same ? [apply(Deployment, childFor(root, seen.target, same), seen)] : [];
  } catch {
    // An override fails for this target, so there is no hash to compare.
    return [];
  }
}

/** Drops the manager that restored a child. It is tried once in a pass, since a webhook could undo it unnoticed. */
export function dropMaker(child: DeploymentView, results: Result[]): Write | undefined {
  const managedFields = child.managersWithoutMaker;
  const isDone = ({ write, outcome }: Result): boolean =>
    outcome === "done" && write.op === "patch" && write.at.name === nameOf(child);
  return managedFields && !results.some(isDone) ? patch(Deployment, child, { metadata: { managedFields } }) : undefined;
}
