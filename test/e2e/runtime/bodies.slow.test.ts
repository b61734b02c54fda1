import { apply } from "lull";
import { DaemonSet, Deployment, Service, StatefulSet } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { sendWrite } from "../../../shared/reconcile/send-write.ts";
import { useCluster } from "../../support/use-cluster.ts";

/* Each row is a series of bodies. lull's applies must leave the spec that the same series leaves under kubectl apply. */

const cluster = useCluster({
  functions: "bundle-state",
  controllerManagerArgs: ["--controllers=*,-deployment-controller,-statefulset-controller,-daemonset-controller"],
});
const labels = { app: "web" };
const workload = (spec = {}, container = {}, pod = {}) => ({
  selector: { matchLabels: labels },
  template: { metadata: { labels }, spec: { containers: [{ name: "web", image: "web:1", ...container }], ...pod } },
  ...spec,
});
const env = (...pairs: string[]) => ({ env: pairs.map((pair) => ({ name: pair[0], value: pair.slice(2) })) });
const RECREATE = { strategy: { type: "Recreate" } };
const ports = [
  { name: "http", containerPort: 80 },
  { name: "metrics", containerPort: 80, protocol: "TCP" },
];

let count = 0;
const objectOf = (kind, name: string, spec: object) => ({
  apiVersion: kind.apiVersion,
  kind: kind.kind,
  metadata: { namespace: "default", name },
  spec,
});
async function byLull(kind, name: string, spec: object, dryRun = false) {
  const body = objectOf(kind, name, spec);
  return sendWrite(cluster.dev.plane.admin, apply(kind, body, await cluster.find(kind, body.metadata)), { dryRun });
}
async function byKubectl(kind, name: string, spec: object) {
  return JSON.parse(
    await cluster.kubectl(["apply", "-o", "json", "-f", "-"], JSON.stringify(objectOf(kind, name, spec))),
  );
}

describe.concurrent("a user's body", () => {
  it.each([
    { name: "switches to Recreate and back", specs: [workload(), workload(RECREATE), workload()] },
    { name: "switches to Recreate with a new image", specs: [workload(), workload(RECREATE, { image: "web:2" })] },
    {
      name: "gives a source to a volume that had the default",
      specs: [{ name: "v" }, { name: "v", configMap: { name: "c" } }].map((v) => workload({}, {}, { volumes: [v] })),
    },
    { name: "sets a variable twice", specs: [workload({}, env("A=stock", "B=$(A)", "A=mine"))] },
    { name: "lists a port twice", specs: [workload({}, { ports })] },
    { name: "drops a repeated variable", specs: [workload({}, env("A=1", "B=2", "A=3")), workload({}, env("B=2"))] },
  ])("$name", async ({ specs }) => {
    const name = `row-${++count}`;
    for (const spec of specs) {
      const expected = await byKubectl(Deployment, `${name}-kubectl`, spec);
      expect((await byLull(Deployment, name, spec, true)).object.spec).toEqual(expected.spec);
      const result = await byLull(Deployment, name, spec);
      expect(result).toMatchObject({ outcome: "done", object: { spec: expected.spec } });
      expect(result.object.spec).toEqual(expected.spec);
      expect(result.lacks).toBeUndefined();
      expect(result.object.metadata.managedFields.map(({ operation }) => operation)).toEqual(["Apply"]);
    }
  });

  // kubectl apply mangles such a list when it changes, so here the body itself is the reference.
  it("keeps a repeated variable through changes, and removes what it drops", async () => {
    for (const [spec, container] of [
      [{ minReadySeconds: 5 }, env("A=1")],
      [{ minReadySeconds: 5 }, env("A=1", "A=2")],
      [RECREATE, env("A=1", "B=0", "A=3")],
      [{}, env("A=4")],
    ]) {
      const { object } = await byLull(Deployment, "changes", workload(spec, container));
      expect(object.spec.template.spec.containers[0].env).toEqual(container.env);
      expect(object.spec.minReadySeconds).toBe(spec.minReadySeconds);
      expect(object.spec.strategy.type).toBe(spec.strategy?.type ?? "RollingUpdate");
    }
  });

  it("takes over an object with a repeated variable, and changes nothing that runs", async () => {
    const spec = workload({}, env("A=1", "A=2"));
    const before = await byKubectl(Deployment, "taken", spec);
    expect((await byLull(Deployment, "taken", spec)).object.spec).toEqual(before.spec);
  });

  it.each([
    { kind: Deployment, from: workload({ strategy: { rollingUpdate: { maxSurge: 2 } } }), to: workload(RECREATE) },
    {
      kind: Deployment,
      from: workload({}, { readinessProbe: { httpGet: { port: 80 } } }),
      to: workload({}, { readinessProbe: { tcpSocket: { port: 80 } } }),
    },
    {
      kind: Deployment,
      from: workload({}, env("A=1")),
      to: workload({}, { env: [{ name: "A", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } }] }),
    },
    { kind: StatefulSet, from: workload(), to: workload({ updateStrategy: { type: "OnDelete" } }) },
    { kind: DaemonSet, from: workload(), to: workload({ updateStrategy: { type: "OnDelete" } }) },
    { kind: Service, from: { ports: [{ port: 80 }] }, to: { type: "ExternalName", externalName: "example.com" } },
  ])("switches a $kind.kind that another manager made (%#)", async ({ kind, from, to }) => {
    const name = `other-${++count}`;
    await byKubectl(kind, name, from);
    expect(await byLull(kind, name, to)).toMatchObject({ outcome: "done", object: { spec: to } });
  });

  it("is refused if it has both exclusive fields itself, and then changes nothing", async () => {
    const { object } = await byLull(Deployment, "both", workload());
    const result = await byLull(
      Deployment,
      "both",
      workload({ strategy: { type: "Recreate", rollingUpdate: { maxSurge: 1 } } }),
    );
    expect(result).toMatchObject({ outcome: "refused", message: expect.stringContaining("may not be specified") });
    expect(await cluster.get(Deployment, object.metadata)).toEqual(object);
  });
});
