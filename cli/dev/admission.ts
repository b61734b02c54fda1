import { identityOf } from "../../shared/api/install.ts";
import { patch, remove } from "../../shared/api/writes.ts";
import { CustomResourceDefinition, Deployment, Service } from "../../shared/kube/kinds.ts";
import { crdNameOf, type Manifest } from "../../shared/kube/objects.ts";
import { writeOwn } from "../../shared/reconcile/send-write.ts";
import { CONFIGURATION_KINDS } from "../../shared/server/admission/ca-bundles.ts";
import { ADMISSION, SERVED_FUNCTIONS, WEBHOOKS } from "../../shared/server/admission/names.ts";
import { convertedApis } from "../../shared/server/admission/webhooks.ts";
import type { DevContext } from "./cluster.ts";
import { type LogLine, type Replica, startReplica } from "./replica.ts";

/** The admission server is a process here. Its Service points at this machine, so its certificate is a cluster's. */
export function onThisMachine(object: Manifest): Manifest[] {
  if (object.metadata.name !== ADMISSION) return [object];
  if (object.kind === Deployment.kind) return [];
  return [
    object.kind === Service.kind ? { ...object, spec: { type: "ExternalName", externalName: "localhost" } } : object,
  ];
}

/** Removes what an earlier run in this folder left of admission, whose port is closed now. */
export async function forgetAdmission({ applier: { read }, plane, options }: DevContext): Promise<void> {
  for (const kind of Object.values(CONFIGURATION_KINDS)) {
    const configuration = await read.get(kind, { name: WEBHOOKS });
    if (configuration) await writeOwn(plane.admin, remove(kind, configuration, "an earlier run left it"));
  }
  for (const api of options.install.admission ? [] : convertedApis(options.install.functions)) {
    const crd = await read.get(CustomResourceDefinition, { name: crdNameOf(api) });
    const spec = { conversion: { strategy: "None", webhook: null } };
    if (crd) await writeOwn(plane.admin, patch(CustomResourceDefinition, crd, { spec }));
  }
}

export async function startAdmission(
  context: DevContext,
  port: number,
  onLog: (line: LogLine) => void,
): Promise<Replica> {
  const { install } = context.options;
  const environment = {
    ...install.settings,
    KUBECONFIG: await context.plane.kubeconfigFor(identityOf(ADMISSION), `${ADMISSION}-${port}.kubeconfig`),
    PORT: String(port),
    [SERVED_FUNCTIONS.name]: install.functions.map(({ name }) => name).join(","),
  };
  return startReplica(context, ADMISSION, environment, onLog);
}
