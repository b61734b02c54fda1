import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { remove, setStatus } from "../../../shared/api/writes.ts";
import { type KnativeService, Revision, SERVICE_LABEL } from "../../../shared/knative/kinds.ts";
import { writeOwn } from "../../../shared/reconcile/send-write.ts";
import { Batcher } from "../../../shared/util/batcher.ts";
import { manifest } from "../../manifests/manifest.ts";
import type { DevContext } from "../cluster.ts";

export function revisionNameOf({ metadata }: KnativeService): string {
  return `${metadata.name}-${String(metadata.generation).padStart(5, "0")}`;
}

/** Makes a Service's one Revision. Resolves with a way to bring its count of replicas up to date. */
export async function publishRevision(
  { applier, plane }: DevContext,
  service: KnativeService,
  replicas: () => number,
): Promise<() => void> {
  const { name: serviceName } = service.metadata;
  const query = { namespace: SYSTEM_NAMESPACE, labels: { matchLabels: { [SERVICE_LABEL]: serviceName } } };
  for (const earlier of await applier.read.list(Revision, query))
    await writeOwn(plane.admin, remove(Revision, earlier, "a newer Revision replaces it"));

  const name = revisionNameOf(service);
  await applier.apply([manifest(Revision, { name, labels: { [SERVICE_LABEL]: serviceName } })]);
  const updates = new Batcher<void, void>(async () => {
    const stored = await applier.read.get(Revision, { namespace: SYSTEM_NAMESPACE, name });
    const status = { actualReplicas: replicas(), desiredReplicas: replicas() };
    if (stored) await writeOwn(plane.admin, setStatus(Revision, stored, status));
  });
  // A failure is ignored: only people read this status, and the control plane may be stopping.
  return () => void updates.join("", undefined).catch(() => {});
}
