import { ConfigMap, Deployment, Node, type Obj, Pod, ReplicaSet, Service } from "lull/kinds";
import { EDeployment } from "../../../functions/sites/deployment/api.ts";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { collectionPath } from "../../../shared/kube/paths.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import type { TestCluster } from "../../support/cluster.ts";
import { dataObjects } from "../../support/data.ts";

export { aGroup, aNode, anEDeployment, aUnit } from "../../../functions/sites/testing/objects.ts";

/** For `useCluster`. The TTL controller would annotate every Node, and again as the cluster grows. */
export const SITES = {
  functions: "sites",
  controllerManagerArgs: ["--controllers=-ttl-controller", "--kube-api-qps=500", "--kube-api-burst=500"],
};

export const at = (name: string, namespace?: string) => ({ name, namespace });
export const readyStatus = (status = "True") => ({ conditions: [{ type: "Ready", status }] });

/** Plain creates, so that the Nodes have no field manager that a later apply would answer to. */
export function addNodes(cluster: TestCluster, nodes: Obj[]) {
  return mapLimit(nodes, 10, (node) =>
    cluster.dev.plane.admin.call<Node>({
      method: "POST",
      path: collectionPath(Node),
      body: { status: readyStatus(), ...node },
    }),
  );
}

/** edge1 and edge2 in the unit east, edge3 in west, and both units in the group shops. Resolves with the bare Nodes. */
export async function startShops(cluster: TestCluster) {
  const nodes = await addNodes(cluster, dataObjects("sites/nodes.yaml"));
  await cluster.apply(dataObjects("sites/sites.yaml"));
  await cluster.until("the group's label on every Node", async () =>
    (await cluster.list(Node)).every(({ metadata }) => metadata.labels?.shops),
  );
  await cluster.waitFor(NodeGroup, at("shops"));
  for (const name of ["east", "west"]) await cluster.waitFor(NodeUnit, at(name));
  return nodes;
}

/** Deletes a root, and waits until its finalizer has let go. */
export async function deleteRoot(cluster: TestCluster, kind: typeof NodeUnit | typeof NodeGroup, name: string) {
  await cluster.delete(kind, at(name));
  await cluster.until(`${kind.kind} ${name} to go`, async () => !(await cluster.find<Obj>(kind, at(name))));
}

/** Empties the cluster of all that these tests make. */
export async function clearSites(cluster: TestCluster) {
  const clear = (path: string) =>
    cluster.dev.plane.admin.call({ method: "DELETE", path, body: { gracePeriodSeconds: 0 } });
  await clear(collectionPath(EDeployment, "default"));
  for (const kind of [NodeGroup, NodeUnit]) {
    await clear(collectionPath(kind));
    await cluster.until(`every ${kind.kind} to go`, async () => (await cluster.list<Obj>(kind)).length === 0);
  }
  for (const { metadata } of await cluster.list(Service, { namespace: "default" }))
    if (metadata.name !== "kubernetes") await cluster.delete(Service, metadata);
  await cluster.until("the workloads to go", async () => {
    const kinds = [Deployment, ReplicaSet, Pod];
    for (const kind of kinds) await clear(collectionPath(kind, "default"));
    const left = await Promise.all(kinds.map((kind) => cluster.list<Obj>(kind, { namespace: "default" })));
    return left.flat().length === 0 && (await hostsFiles(cluster)).size === 0;
  });
  await clear(collectionPath(Node));
}

/** The hosts files, by the name of their ConfigMap. */
export async function hostsFiles(cluster: TestCluster, namespace = "lull-system") {
  const maps = await cluster.list(ConfigMap, { namespace });
  return new Map(
    maps
      .filter(({ metadata }) => metadata.name.startsWith("hosts-"))
      .map((map) => [map.metadata.name, map.data?.hosts]),
  );
}

/** All of a Node that a unit can change. */
export function marksOf({ metadata: { name, labels = {}, annotations = {} }, spec = {} }: Node) {
  return { name, labels, annotations, spec };
}
