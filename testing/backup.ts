import { hasCode } from "../shared/kube/errors.ts";
import { type Kind, type Obj, placeOf, sameKind } from "../shared/kube/objects.ts";
import { collectionPath } from "../shared/kube/paths.ts";
import type { TestCluster } from "./cluster.ts";

/** An object as Velero restores it: with its marks and finalizers, and with no uid, owner or status. */
export function asRestored({ metadata, status, ...rest }: Obj): Obj {
  const { name, namespace, labels, annotations, finalizers } = metadata;
  // A Node's status comes from its kubelet, which runs on.
  return {
    ...rest,
    metadata: { name, namespace, labels, annotations, finalizers },
    ...(rest.kind === "Node" && { status }),
  };
}

/**
 * Loses objects as a broken etcd would: no function and no finalizer sees them go. The broker drops every event
 * meanwhile. A Namespace takes seconds to go, so leave those out where they do not matter.
 */
export async function lose(cluster: TestCluster, kinds: Kind<unknown>[], objects: Obj[]): Promise<void> {
  const { broker } = cluster.dev;
  const { transit } = broker;
  broker.transit = () => [];
  await cluster.settled();
  const kindOf = (object: Obj): Kind => kinds.find((kind) => sameKind(kind, object)) as Kind;
  await cluster.until("the objects to go", async () => {
    let left = 0;
    for (const object of objects) {
      const [kind, at] = [kindOf(object), placeOf(object)];
      const live = await cluster.find(kind, at);
      if (live?.metadata.uid !== object.metadata.uid) continue;
      left++;
      await cluster.delete(kind, at, { gracePeriodSeconds: 0 });
      await cluster.patch(kind, at, { metadata: { finalizers: null } }).catch(unless(404));
    }
    return left === 0;
  });
  await cluster.settled();
  broker.transit = transit;
}

/** Creates the objects in this order, and lets the functions act after each. It skips one that exists, as Velero does. */
export async function restore(cluster: TestCluster, kinds: Kind<unknown>[], objects: Obj[]): Promise<Obj[]> {
  const skipped: Obj[] = [];
  for (const object of objects) {
    const path = collectionPath(kinds.find((kind) => sameKind(kind, object)) as Kind, object.metadata.namespace);
    await cluster.dev.plane.admin.call({ method: "POST", path, body: asRestored(object) }).catch((error) => {
      unless(409)(error);
      skipped.push(object);
    });
    await cluster.settled();
  }
  return skipped;
}

function unless(code: number): (error: unknown) => void {
  return (error) => {
    if (!hasCode(error, code)) throw error;
  };
}
