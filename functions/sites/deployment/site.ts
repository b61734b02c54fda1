import { type Result, util } from "lull";
import { isOwnedBy, nameOf } from "lull/kinds";
import { childNameOf, type DeploymentSpec, specFor } from "./child.ts";
import type { Observed } from "./observe.ts";
import { isOrphanOf } from "./restored.ts";
import type { DeploymentView } from "./view.ts";

/** One target, which is a unit or a Node, with all that its plan starts from. */
export interface Site {
  name: string;
  deployment: string;
  /** Its own Deployment, or the orphan that is to be taken back. */
  child?: DeploymentView;
  /** What the root's spec asks for. It is absent if there is an `error`. */
  spec?: DeploymentSpec;
  error?: { message: string; isInSpec: boolean };
  /** The results of this pass's writes to the Deployment. */
  sent: Result[];
}

export function sitesOf({ root, targets, deployments }: Observed, results: Result[]): Site[] {
  const byName = new Map(deployments.map((each) => [nameOf(each), each]));
  const sent = util.groupBy(results, ({ write }) => write.at.name);
  return targets.map((name) => {
    const deployment = childNameOf(nameOf(root), name);
    const site = { name, deployment, child: byName.get(deployment), sent: sent.get(deployment) ?? [] };
    if (site.child && !isOwnedBy(site.child, root) && !isOrphanOf(root, name, site.child)) {
      const message = `Deployment ${deployment} belongs to someone else; delete it or rename this EDeployment`;
      return { ...site, child: undefined, error: { message, isInSpec: false } };
    }
    try {
      return { ...site, spec: specFor(root, name) };
    } catch (error) {
      return { ...site, error: { message: util.messageOf(error), isInSpec: true } };
    }
  });
}
