import {
  type MachineDeployment,
  MachineSet,
  REVISION,
  type Template,
} from "../../../functions/machine-deployment/api.ts";
import { numberAt } from "../../../functions/machine-deployment/deployment/revisions.ts";
import { normalForm, withoutHash } from "../../../functions/machine-deployment/deployment/template.ts";
import { isTerminating } from "../../../shared/kube/objects.ts";
import { isOwnedBy } from "../../../shared/kube/owners.ts";
import type { ClusterFlags } from "../cluster/connect.ts";
import { plain, show, table, yamlText } from "../cluster/print.ts";
import type { Subject } from "./subject.ts";

export const CHANGE_CAUSE = "kubernetes.io/change-cause";

export interface Revision {
  revision: number;
  machineSet: string;
  replicas: number;
  /** Whether it has the MachineDeployment's present template. */
  current: boolean;
  changeCause?: string;
  template: Template;
}

/** Lists a MachineDeployment's revisions, lowest first. */
export async function revisionsOf({ read }: Subject, root: MachineDeployment): Promise<Revision[]> {
  const revisions = await read.list(MachineSet, { namespace: root.metadata.namespace }, (set): Revision | undefined => {
    const revision = numberAt(set, REVISION);
    if (!revision || !isOwnedBy(set, root) || isTerminating(set)) return undefined;
    return {
      revision,
      machineSet: set.metadata.name,
      replicas: set.status?.replicas ?? 0,
      current: normalForm(set.spec.template) === normalForm(root.spec.template),
      changeCause: set.metadata.annotations?.[CHANGE_CAUSE],
      template: withoutHash(set.spec.template),
    };
  });
  return revisions.sort((a, b) => a.revision - b.revision);
}

export function findRevision({ name }: Subject, revisions: Revision[], number: number): Revision {
  const found = revisions.find(({ revision }) => revision === number);
  if (found) return found;
  throw new Error(
    `${name} has no revision ${number}: it has ${revisions.map((each) => each.revision).join(", ") || "none"}`,
  );
}

export async function showHistory(subject: Subject, flags: ClusterFlags & { revision?: number }): Promise<void> {
  const revisions = await revisionsOf(subject, await subject.get());
  if (flags.revision)
    return show(flags, findRevision(subject, revisions, flags.revision), ({ template }) => yamlText(template));
  const rows = revisions.map(({ revision, machineSet, replicas, changeCause = "<none>" }) =>
    [`${revision}`, machineSet, `${replicas}`, changeCause].map(plain),
  );
  show(flags, { revisions }, () => table([["REVISION", "MACHINESET", "MACHINES", "CHANGE-CAUSE"], ...rows]));
}
