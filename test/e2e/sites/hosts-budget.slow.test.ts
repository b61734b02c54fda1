import { Event, Pod, Service } from "lull/kinds";
import { expect, it } from "vitest";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { collectionPath } from "../../../shared/kube/paths.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { addNodes, aNode, at, aUnit, hostsFiles, SITES } from "./objects.ts";

const cluster = useCluster(SITES);

const times = (count: number) => Array.from({ length: count }, (_, i) => i);
const create = (kind, namespace: string, body: object) =>
  cluster.dev.plane.admin.call({ method: "POST", path: collectionPath(kind, namespace), body });

function addService(namespace: string, name: string, annotations = {}) {
  const spec = { clusterIP: "None", selector: { app: "db" }, publishNotReadyAddresses: true };
  return create(Service, namespace, {
    metadata: { name, labels: { "lull.dev/site-hosts": "true" }, annotations },
    spec,
  });
}

async function addPod(namespace: string, name: string, ip?: string) {
  const spec = { nodeName: "edge", containers: [{ name: "main", image: "nginx:1.27" }] };
  await create(Pod, namespace, { metadata: { name, labels: { app: "db" } }, spec });
  if (ip) await cluster.patch(Pod, at(name, namespace), { status: { podIP: ip, podIPs: [{ ip }] } }, "status");
}

async function linesAfterPass() {
  await cluster.reconcile("sites", "hosts");
  return (await hostsFiles(cluster)).get("hosts-east").replaceAll(".svc.cluster.local", "").trim().split("\n");
}

async function warningsIn(namespace: string) {
  const events = await cluster.list(Event, { namespace });
  return events.filter(({ reason }) => reason === "HostsOverBudget").map(({ message }) => message);
}

it("a namespace past its budget keeps its last entries, and the others' go on changing", async () => {
  const namespaces = ["crowded", "heavy", "shop"];
  for (const namespace of namespaces) await cluster.namespace(namespace);
  await addNodes(cluster, [aNode("edge")]);
  await cluster.apply([aUnit("east", { nodes: ["edge"] })]);
  await cluster.waitFor(NodeUnit, at("east"));
  cluster.dev.broker.transit = () => [];
  for (const [i, namespace] of namespaces.entries()) {
    await addService(namespace, "db");
    await addPod(namespace, "first", `10.0.${i}.1`);
  }
  await cluster.settled();
  const first = ["10.0.0.1 db.crowded", "10.0.1.1 db.heavy", "10.0.2.1 db.shop"];
  expect(await linesAfterPass()).toEqual(first);

  await mapLimit(times(99), 10, (i) => addService("crowded", `${"s".repeat(60)}${i}`));
  await mapLimit(times(350), 10, (i) => addPod("crowded", `more-${i}`));
  await mapLimit(times(70), 4, (i) => addService("heavy", `large-${i}`, { note: "x".repeat(250_000) }));
  for (const [i, namespace] of namespaces.entries()) await addPod(namespace, "second", `10.0.${i}.2`);

  expect(await linesAfterPass()).toEqual([...first, "10.0.2.2 db.shop"]);
  expect(await Promise.all(namespaces.map(warningsIn))).toEqual([
    [expect.stringContaining("its entries come to more than 4 MiB")],
    [expect.stringContaining("Services come to more than 16 MiB")],
    [],
  ]);

  for (const i of times(70)) await cluster.delete(Service, at(`large-${i}`, "heavy"));
  expect(await linesAfterPass()).toContain("10.0.1.2 db.heavy");
});
