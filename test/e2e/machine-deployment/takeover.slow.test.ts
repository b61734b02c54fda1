import * as k from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { toYaml } from "../../../cli/yaml.ts";
import * as api from "../../../functions/machine-deployment/api.ts";
import { mergePatch } from "../../../shared/util/json.ts";
import { hasUpstream, upstreamObjects, upstreamPath } from "../../support/data.ts";
import { asFormerCluster, takeOver } from "../../support/takeover.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { FUNCTION, NEW, OLD } from "./objects.ts";

const { Machine, MachineDeployment, MachineSet } = api;
const at = (name: string) => ({ name, namespace: "default" });
/** The hashes of two templates, each with the suffix that Kubermatic makes of it for a set's name. */
const HASHES = { [OLD]: ["2341676769", "6785bcbcbf"], [NEW]: ["903105714", "f47549c58"] };

/** A template that has been through Kubermatic's Go types. */
function templateOf(labels: object, kubelet: string) {
  const value = { cloudProvider: "hetzner", operatingSystem: "ubuntu", sshPublicKeys: null };
  return {
    metadata: { creationTimestamp: null, labels },
    spec: { metadata: { creationTimestamp: null }, providerSpec: { value }, versions: { kubelet } },
  };
}

describe.skipIf(!hasUpstream)("a takeover from Kubermatic", () => {
  const cluster = useCluster({ functions: FUNCTION });

  /** Creates an object as a client does that sends nulls, and then stores its status. */
  async function store({ apiVersion, kind }: k.Kind<unknown>, metadata: object, fields: object) {
    const object = { apiVersion, kind, metadata: { namespace: "default", ...metadata }, ...fields };
    return JSON.parse(await cluster.kubectl(["create", "-o", "json", "-f", "-"], toYaml([object])));
  }

  async function storeMachine(set: api.MachineSet, suffix: string, labels = set.spec.template.metadata.labels) {
    const name = `${k.nameOf(set)}-${suffix}`;
    const conditions = [{ type: "Ready", status: "True", lastTransitionTime: "2020-01-01T00:00:00Z" }];
    await cluster.dev.plane.admin.call({
      method: "POST",
      path: "/api/v1/nodes",
      body: { metadata: { name }, status: { conditions } },
    });
    const finalizers = ["machine-delete-finalizer", "machine-node-delete-finalizer"];
    await store(
      Machine,
      { name, labels, finalizers, ownerReferences: [k.controllerReference(set)] },
      {
        spec: { ...set.spec.template.spec, metadata: { name } },
        status: { nodeRef: { kind: "Node", name }, conditions },
      },
    );
  }

  async function storeSet(metadata: object, labels: object, kubelet: string, replicas: number, spec = {}) {
    const set = await store(
      MachineSet,
      { labels, finalizers: [api.FOREGROUND], ...metadata },
      { spec: { replicas, selector: { matchLabels: labels }, template: templateOf(labels, kubelet), ...spec } },
    );
    for (const suffix of ["7xk2p", "b9qzd"].slice(0, replicas)) await storeMachine(set, suffix);
    const status = { observedGeneration: 1, replicas, readyReplicas: replicas, availableReplicas: replicas };
    await cluster.patch(MachineSet, set.metadata, { status }, "status");
    return set;
  }

  /** Stores a pool of two Machines that has rolled from one revision to the next, and gives its current set. */
  async function storePool(name: string, change: object = {}) {
    const labels = { pool: name };
    const spec = {
      replicas: 2,
      minReadySeconds: 0,
      progressDeadlineSeconds: 600,
      revisionHistoryLimit: 1,
      strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
      selector: { matchLabels: labels },
      template: templateOf(labels, NEW),
    };
    const root = await store(
      MachineDeployment,
      { name, annotations: { [api.REVISION]: "2" }, finalizers: [api.FOREGROUND] },
      { spec: mergePatch(spec, change) },
    );
    const status = { observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 };
    await cluster.patch(MachineDeployment, root.metadata, { status }, "status");
    const revision = (number: number, kubelet: string, replicas: number) => {
      const [hash, suffix] = HASHES[kubelet];
      const annotations = { [api.REVISION]: `${number}`, [api.DESIRED_REPLICAS]: "2", [api.MAX_REPLICAS]: "3" };
      const metadata = { name: `${name}-${suffix}`, annotations, ownerReferences: [k.controllerReference(root)] };
      const minReadySeconds = root.spec.minReadySeconds || undefined;
      return storeSet(metadata, { ...labels, [api.HASH_LABEL]: hash }, kubelet, replicas, { minReadySeconds });
    };
    await revision(1, OLD, 0);
    return revision(2, NEW, 2);
  }

  const POOLS = {
    slow: { minReadySeconds: 600 },
    quoted: { strategy: { rollingUpdate: { maxSurge: "50" } } },
    misspelt: {
      template: { spec: { versions: { containerRuntime: "containerd" }, providerSpec: { cloudProvider: "hetzner" } } },
    },
  };

  beforeAll(async () => {
    await asFormerCluster(cluster, FUNCTION, upstreamObjects("machine-deployment/crds.yaml"));
    await storeMachine(await storePool("workers"), "w4m8n", { pool: "quarantine" });
    for (const [name, change] of Object.entries(POOLS)) await storePool(name, change);
    await storeSet({ name: "lone" }, { pool: "lone" }, NEW, 2, { deletePolicy: "" });
  });

  it("changes nothing but marks and status, as the plan says", async () => {
    const { before, after, unmarked } = await takeOver(cluster, FUNCTION, {
      kinds: [MachineDeployment, MachineSet, Machine],
      beforeInstall: () => cluster.kubectl(["apply", "-f", upstreamPath("machine-deployment/switch-over.yaml")]),
      async ended() {
        for (const name of ["workers", ...Object.keys(POOLS)]) await cluster.waitFor(MachineDeployment, at(name));
        await cluster.waitFor(MachineSet, at("lone"));
      },
    });

    expect(unmarked).toEqual([]);
    const ofKind = (objects: Map<string, k.Obj>, kind: string) =>
      [...objects.values()].filter((each) => each.kind === kind);
    expect(ofKind(before, Machine.kind)).toHaveLength(11);
    expect(ofKind(after, MachineSet.kind).flatMap(({ metadata }) => metadata.finalizers ?? [])).toEqual([]);
  });

  it.each(Object.keys(POOLS))("scales the pool %s in the set that Kubermatic made", async (name) => {
    await cluster.kubectl(["scale", `md/${name}`, "--replicas=3"]);
    const labels = { matchLabels: { pool: name } };
    const owners = async () =>
      (await cluster.list(Machine, { namespace: "default", labels })).map((each) => k.controllerOf(each).name);
    await expect.poll(owners).toEqual(Array(3).fill(`${name}-${HASHES[NEW][1]}`));
  });
});
