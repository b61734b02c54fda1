import {
  ConfigMap,
  conditionOf,
  controllerOf,
  Deployment,
  Event,
  isTrue,
  type Kind,
  Node,
  nameOf,
  type Obj,
  Pod,
  sameKind,
  ValidatingWebhookConfiguration,
} from "lull/kinds";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { EDeployment } from "../../../functions/sites/deployment/api.ts";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { CustomResourceDefinition, ResourceQuota } from "../../../shared/kube/kinds.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import { lose, restore } from "../../../testing/backup.ts";
import { hasLanded } from "../../../testing/proxy.ts";
import { startWebhook } from "../../../testing/webhook.ts";
import { SEED, seeded } from "../../support/seeded.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  addNodes,
  aGroup,
  aNode,
  anEDeployment,
  at,
  aUnit,
  clearSites,
  hostsFiles,
  marksOf,
  SITES,
} from "./objects.ts";

/* The tests share a cluster, so each gives its objects names of their own. */

const RETRY_MS = 5000;
const cluster = useCluster({
  ...SITES,
  admission: true,
  simulate: true,
  settings: { LULL_FIGHT_RETRY: `${RETRY_MS / 1000}s` },
});

type Spec = Partial<EDeployment["spec"]>;
const inDefault = (name: string) => at(name, "default");
const child = (name: string) => cluster.get(Deployment, inDefault(name));
const containerOf = async (name: string) => (await child(name)).spec.template.spec.containers[0];
const running = (container: object): Spec => ({
  template: { spec: { containers: [{ name: "main", image: "nginx:1.27", ...container }] } },
});
const writesTo = (resource: string, name: string) =>
  cluster.proxy.calls.filter((call) => hasLanded(call) && call.resource === resource && call.name === name).length;
const eventsOn = async ({ metadata }: Obj) =>
  (await cluster.list(Event, { fields: `involvedObject.uid=${metadata.uid}` })).map(
    ({ type, reason }) => `${type} ${reason}`,
  );

/** Applies an EDeployment at the unit `site`, and waits for this reason or else for Ready. */
async function deploy(name: string, spec: Spec = {}, reason?: string) {
  await cluster.apply([anEDeployment(name, { replicas: 0, placement: { nodeUnits: ["site"] }, ...spec })]);
  return cluster.waitFor(EDeployment, inDefault(name), reason);
}

async function addSite() {
  await cluster.apply([aNode("site1"), aUnit("site", { nodes: ["site1"] })]);
}

/** Sends a request as the administrator, and resolves with the API server's warnings. */
async function warningsFor(args: string[], object?: Obj) {
  const warned = cluster.kubectl([...args, "--warnings-as-errors"], JSON.stringify(object));
  return warned.then(
    () => "",
    ({ message }) => message,
  );
}

describe("a restore", () => {
  const KINDS = [NodeGroup, NodeUnit, EDeployment, Node, Deployment, ConfigMap] as Kind[];
  const everything = async () => {
    const lists = KINDS.map((kind) => cluster.list(kind, { namespace: kind === Deployment ? "default" : undefined }));
    return (await Promise.all(lists))
      .flat()
      .filter((each) => !sameKind(each, ConfigMap) || /^hosts-/.test(nameOf(each)));
  };
  /** All that a restore must bring back. */
  const stateOf = (objects: Obj[]) =>
    objects.map((each) => {
      const { kind, metadata, spec, data, status } = each;
      if (kind === "Node") return marksOf(each);
      const owner = objects.find((other) => other.metadata.uid === controllerOf(each)?.uid)?.metadata.name;
      const managers = kind === "Deployment" && metadata.managedFields.map(({ manager }) => manager).sort();
      const { applied, readyNodes, nodeUnits, formerDeployments } = status ?? {};
      const reason = conditionOf(each, "Ready")?.reason;
      const { name, labels } = metadata;
      return {
        kind,
        name,
        labels,
        spec,
        data,
        owner,
        managers,
        reason,
        applied,
        readyNodes,
        nodeUnits,
        formerDeployments,
      };
    });
  const random = seeded(SEED);
  const env = [
    { name: "MODE", value: "stock" },
    { name: "MODE", value: "mine" },
  ];
  let expected: unknown;
  afterAll(() => clearSites(cluster));

  it("has something of everything to bring back", async () => {
    const taints = [{ key: "site", value: "east", effect: "PreferNoSchedule" }];
    await addNodes(cluster, [aNode("n1", { zone: "east", disk: "ssd" }), aNode("n2", { zone: "west" })]);
    await cluster.apply([
      aUnit("east", { selector: { matchLabels: { zone: "east" } }, setNode: { labels: { tier: "shop" }, taints } }),
      aUnit("west", { nodes: ["n2"], unschedulable: true }),
      // This unit sees east's label only because it is the younger one.
      aUnit("tiered", { selector: { matchLabels: { tier: "shop" } } }),
      aGroup("shops", { nodeUnits: ["east", "west"] }),
      aGroup("disks", { autoFindNodeKeys: ["disk"] }),
    ]);
    const placement = { nodeGroups: ["shops", "disks"] };
    await deploy("web", { placement, ...running({ env }) });
    // Its size is now one that lull only keeps.
    await deploy("web", { placement, ...running({ env }), replicas: undefined });
    await deploy("kept", { placement: { nodeUnits: ["west"] } });
    await deploy("kept", { placement: { nodeUnits: ["wset"] } }, "NoTargets");
    await cluster.apply([aUnit("west", { nodes: ["2n"], unschedulable: true })]);
    await cluster.waitFor(NodeUnit, at("west"), "MembersKept");
    await cluster.until("the labels", async () => {
      const { labels } = (await cluster.get(Node, at("n1"))).metadata;
      return labels.tiered && labels.shops && labels.disks && (await hostsFiles(cluster)).size === 4;
    });
    await cluster.settled();
    expected = stateOf(await everything());
  });

  it.each([
    { order: "roots first", sort: (all: Obj[]) => all },
    { order: "children first", sort: (all: Obj[]) => all.toReversed() },
    {
      order: "shuffled",
      sort: (all: Obj[]) =>
        all
          .map((each) => ({ each, rank: random() }))
          .sort((a, b) => a.rank - b.rank)
          .map(({ each }) => each),
    },
  ])("changes nothing, with the $order", async ({ sort }) => {
    const backup = await everything();
    await lose(cluster, KINDS, backup);
    cluster.proxy.calls = [];

    // With the children first, the sweep comes when the Nodes are back and no unit is.
    const ordered = sort(backup);
    const midway = backup.length - backup.findIndex((each) => sameKind(each, Node));
    const skipped = await restore(cluster, KINDS, ordered.slice(0, midway));
    await cluster.sweep("sites");
    skipped.push(...(await restore(cluster, KINDS, ordered.slice(midway))));

    await expect.poll(async () => stateOf(await everything()), { timeout: 20_000 }).toEqual(expected);
    // A hosts file is made at once for a unit that comes first, since a backup need not have it.
    expect(skipped.filter((each) => !sameKind(each, ConfigMap))).toEqual([]);
    const children = await cluster.list(Deployment, { namespace: "default" });
    expect(children.map(({ metadata }) => metadata.generation)).toEqual([1, 1, 1, 1]);
    const harmful = cluster.proxy.calls.filter(
      ({ isWrite, method, resource }) =>
        isWrite && (resource === "nodes" || (method === "DELETE" && resource !== "pingsources")),
    );
    expect(harmful.map(({ method, path, body }) => `${method} ${path} ${body}`)).toEqual([]);
  });

  it("leaves lull able to remove what it had set", async () => {
    await deploy("web", { placement: { nodeGroups: ["shops", "disks"] }, ...running({}), minReadySeconds: 0 });
    expect((await containerOf("web-east")).env).toBeUndefined();

    await cluster.apply([aUnit("west", { nodes: [] })]);
    await expect.poll(async () => (await cluster.get(Node, at("n2"))).spec.unschedulable).toBeUndefined();
  });
});

describe("other writers", () => {
  beforeAll(addSite);

  /** Lets another controller patch an object whenever `mend` gives a patch. Resolves with a way to stop it. */
  async function startRival(kind: Kind, { name, namespace }, manager: string, mend: (object) => object | false) {
    const abort = new AbortController();
    const send = (body: object) =>
      cluster.dev.plane.admin.call({
        method: "PATCH",
        path: objectPath(kind, { name, namespace }),
        query: { fieldManager: manager },
        contentType: "application/merge-patch+json",
        body,
      });
    await cluster.watch(
      kind,
      (_, object) => {
        const body = nameOf(object) === name && mend(object);
        if (body) void send(body);
      },
      { namespace, signal: abort.signal },
    );
    const body = mend(await cluster.get(kind, { name, namespace }));
    if (body) await send(body);
    return () => abort.abort();
  }

  /** Follows a fight from its start, over one more try, to its end. */
  async function expectFight(
    kind: Kind,
    root: Obj,
    writes: () => number,
    says: string,
    start: () => Promise<() => unknown>,
  ) {
    const before = writes();
    const stop = await start();
    const contested = await cluster.waitFor(kind, root.metadata, "Contested");
    const [held, heldAt] = [writes(), Date.now()];
    // Managers' times have whole seconds, so the test's own write may be named as well.
    expect(conditionOf(contested, "Ready").message.replace(" or lull-dev", "")).toBe(says);
    expect(held - before).toBeLessThanOrEqual(10);

    await cluster.until("two more tries", () => writes() >= held + 2);
    expect(Date.now() - heldAt).toBeGreaterThan(RETRY_MS);
    await cluster.waitFor(kind, root.metadata, "Contested");
    await stop();
    await cluster.waitFor(kind, root.metadata);
    expect((await eventsOn(root)).filter((each) => each.startsWith("Warning"))).toEqual(["Warning Contested"]);
  }

  it("slow lull down to one try in each interval, until they stop", async () => {
    const removesLabel = async () => {
      // The API server tracks managers only on an object that was created with some field.
      await addNodes(cluster, [aNode("a1", { zone: "a" })]);
      await cluster.apply([aUnit("a", { nodes: ["a1"], setNode: { labels: { tier: "shop" } } })]);
      const unit = await cluster.waitFor(NodeUnit, at("a"));
      const tier = async () => (await cluster.get(Node, at("a1"))).metadata.labels.tier;
      const says = "Node/a1: metadata.labels.tier does not stay as lull writes it, because of label-janitor";
      await expectFight(
        NodeUnit,
        unit,
        () => writesTo("nodes", "a1"),
        says,
        () =>
          startRival(Node, at("a1"), "label-janitor", ({ metadata }) => {
            const annotations = { cleaned: metadata.resourceVersion };
            return "tier" in metadata.labels && { metadata: { labels: { tier: null }, annotations } };
          }),
      );
      expect(await tier()).toBe("shop");
    };
    const holdsAtZero = async () => {
      const root = await deploy("b", { replicas: 1 });
      const says = "Deployment/default/b-site: spec.replicas does not stay as lull writes it, because of downscaler";
      await expectFight(
        EDeployment,
        root,
        () => writesTo("deployments", "b-site"),
        says,
        () =>
          startRival(
            Deployment,
            inDefault("b-site"),
            "downscaler",
            ({ spec }) => spec.replicas > 0 && { spec: { replicas: 0 } },
          ),
      );
      expect((await child("b-site")).spec.replicas).toBe(1);
    };
    const rewritesImage = async () => {
      const root = await deploy("c");
      const says =
        "Deployment/default/c-site: spec.template.spec.containers[0].image does not stay as lull writes it, " +
        "because of a mutating webhook or the API server";
      await expectFight(
        EDeployment,
        root,
        () => writesTo("deployments", "c-site"),
        says,
        async () => {
          const stop = await startWebhook(cluster, [Deployment], ({ metadata, spec }) => {
            if (metadata.name === "c-site") spec.template.spec.containers[0].image = "mirror.example.com/nginx:1.28";
          });
          await deploy("c", running({ image: "nginx:1.28" }), "Contested");
          return stop;
        },
      );
      expect((await containerOf("c-site")).image).toBe("nginx:1.28");
    };
    await Promise.all([removesLabel(), holdsAtZero(), rewritesImage()]);
  });

  it("have a single edit undone at once", async () => {
    await cluster.apply([aUnit("d", { nodes: ["site1"], setNode: { labels: { d1: "x" } } })]);
    const roots = [await cluster.waitFor(NodeUnit, at("d")), await deploy("d")];
    await cluster.patch(Node, at("site1"), { metadata: { labels: { d1: null } } });
    await cluster.patch(Deployment, inDefault("d-site"), { spec: { replicas: 2 } });

    await expect.poll(async () => (await cluster.get(Node, at("site1"))).metadata.labels.d1).toBe("x");
    await expect.poll(async () => (await child("d-site")).spec.replicas).toBe(0);
    for (const root of roots) expect(await eventsOn(root)).not.toContain("Warning Contested");
  });
});

describe("a child", () => {
  beforeAll(addSite);

  async function expectSettled(name: string) {
    await cluster.settled();
    const before = writesTo("deployments", `${name}-site`);
    const { changes } = await cluster.reconcile("sites", `EDeployment/default/${name}`);
    expect([changes, writesTo("deployments", `${name}-site`) - before]).toEqual([0, 0]);
  }

  it("switches to the strategy Recreate, and settles", async () => {
    await deploy("e");
    await deploy("e", { strategy: { type: "Recreate" } });
    expect((await child("e-site")).spec.strategy).toEqual({ type: "Recreate" });
    await expectSettled("e");
  });

  it("takes a variable that is set twice, and settles", async () => {
    for (const values of [["stock", "mine"], ["stock", "other"], ["stock"], ["a", "b"], []]) {
      const env = values.map((value) => ({ name: "MODE", value }));
      await deploy("f", running({ env }));
      expect((await containerOf("f-site")).env ?? []).toEqual(env);
      await expectSettled("f");
    }
  });

  it("passes its own reason up, and its rollouts are Events", async () => {
    const place = at("g", await cluster.namespace());
    const failure = async (place, text: string) => {
      const root = await cluster.waitFor(EDeployment, place, "RolloutFailed", "RolledOut");
      for (const type of ["Ready", "RolledOut"]) expect(conditionOf(root, type).message).toContain(text);
      return root;
    };
    const overQuota = async () => {
      await cluster.apply([
        { apiVersion: "v1", kind: "ResourceQuota", metadata: place, spec: { hard: { pods: "1" } } },
      ]);
      await cluster.until("the quota", async () => (await cluster.get(ResourceQuota, place)).status?.used);
      const sized = (replicas: number) => ({
        ...anEDeployment("g", { replicas, placement: { nodeUnits: ["site"] } }),
        metadata: place,
      });
      await cluster.apply([sized(2)]);
      const root = await failure(place, "g-site (ReplicaFailure: exceeded quota");
      await cluster.apply([sized(1)]);
      await cluster.waitFor(EDeployment, place);
      await expect
        .poll(async () => [...new Set(await eventsOn(root))].sort())
        .toEqual(["Normal RolloutComplete", "Normal RolloutStarted", "Warning RolloutFailed"]);
    };
    const cannotPull = async () => {
      // The unit has no Node, so nothing else writes the Pod's status.
      await cluster.apply([aUnit("h")]);
      await deploy("h", { replicas: 1, placement: { nodeUnits: ["h"] } }, "Progressing");
      const labels = { matchLabels: { app: "h" } };
      const pod = await cluster.until(
        "a Pod",
        async () => (await cluster.list(Pod, { namespace: "default", labels }))[0],
      );
      await cluster.settled();
      const state = { waiting: { reason: "ImagePullBackOff" } };
      const container = { name: "main", image: "nginx:1.27", imageID: "", ready: false, restartCount: 0, state };
      await cluster.patch(Pod, pod.metadata, { status: { containerStatuses: [container] } }, "status");
      await failure(
        inDefault("h"),
        "h-h (ImagePullBackOff: 0 of 1 Pods are available (container main, image nginx:1.27))",
      );
    };
    await Promise.all([overQuota(), cannotPull()]);
  });
});

describe("a name that matches nothing", () => {
  beforeAll(addSite);

  const unresolved = async (kind: Kind, object: Obj) =>
    conditionOf(await cluster.waitFor(kind, object.metadata, "NotFound", "ResolvedRefs"), "ResolvedRefs");
  const placed = (name: string, nodeUnits: string[], overrides?: object[]) =>
    anEDeployment(name, { replicas: 0, placement: { nodeUnits }, overrides });

  it.each([
    { kind: EDeployment, object: placed("i", ["site", "i1"]), late: aUnit("i1"), says: "NodeUnit i1 does not exist" },
    {
      kind: EDeployment,
      object: placed("j", ["site"], [{ targets: ["j1"], images: { main: "nginx:1.28" } }]),
      late: aUnit("j1"),
      says: "spec.overrides: NodeUnit j1 does not exist",
    },
    {
      kind: NodeUnit,
      object: aUnit("k", { nodes: ["site1", "k1"] }),
      late: aNode("k1"),
      says: "spec.nodes: Node k1 does not exist",
    },
    {
      kind: NodeGroup,
      object: aGroup("l", { nodeUnits: ["site", "l1"] }),
      late: aUnit("l1"),
      says: "spec.nodeUnits: NodeUnit l1 does not exist",
    },
  ])("is a warning and a condition until it matches: $says", async ({ kind, object, late, says }) => {
    expect(await warningsFor(["create", "-f", "-"], object)).toContain(`Warning: ${says}`);
    expect(await unresolved(kind, object)).toMatchObject({ status: "False", message: says });

    await cluster.apply([late]);
    await cluster.waitFor(kind, object.metadata, undefined, "ResolvedRefs");
  });

  it("is warned of when a placement's group is deleted, which works without admission too", async () => {
    await cluster.apply(["m1", "m2", "m3"].map((name) => aGroup(name, { nodeUnits: ["site"] })));
    const root = await deploy("m", { placement: { nodeGroups: ["m1"] } });
    const { uid } = (await child("m-site")).metadata;

    expect(await warningsFor(["delete", "nodegroup", "m2"])).toBe("");
    expect(await warningsFor(["delete", "nodegroup", "m1"])).toContain(
      "m1 is in the placement of EDeployment/default/m.",
    );
    await expect.poll(async () => (await unresolved(EDeployment, root)).message).toBe("NodeGroup m1 does not exist");
    expect((await child("m-site")).metadata.uid).toBe(uid);

    const { webhooks } = await cluster.get(ValidatingWebhookConfiguration, at("lull"));
    const aimAt = (path: (old: string) => string) =>
      cluster.patch(
        ValidatingWebhookConfiguration,
        at("lull"),
        webhooks.map(({ clientConfig }, i) => ({
          op: "replace",
          path: `/webhooks/${i}/clientConfig/service/path`,
          value: path(clientConfig.service.path),
        })),
      );
    const canCreate = () =>
      cluster
        .kubectl(["create", "--dry-run=server", "-f", "-"], JSON.stringify(aGroup("m4")))
        .then(Boolean, () => false);
    await aimAt(() => "/absent");
    await expect.poll(canCreate).toBe(false);
    await cluster.kubectl(["delete", "nodegroup", "m3"]);
    await aimAt((old) => old);
    await expect.poll(canCreate).toBe(true);
  });
});

it("fails a unit's pass, and names the CRD, if that prunes status.applied", async () => {
  await addSite();
  await cluster.waitFor(NodeUnit, at("site"));
  const crd = await cluster.get(CustomResourceDefinition, at("nodeunits.site.superedge.io"));
  const version = crd.spec.versions.findIndex(({ storage }) => storage);
  const path = `/spec/versions/${version}/schema/openAPIV3Schema/properties/status/properties/applied`;
  await cluster.patch(CustomResourceDefinition, crd.metadata, [{ op: "remove", path }]);
  await cluster.until("the CRD to prune", async () => !(await cluster.get(NodeUnit, at("site"))).status.applied);
  await cluster.apply([aUnit("pruned", { nodes: ["site1"] })]);

  await expect
    .poll(() => JSON.stringify(cluster.passes("NodeUnit/pruned")))
    .toContain("did not store status.applied[0]: the CRD nodeunits.site.superedge.io is not this version's");
  expect(isTrue(await cluster.get(NodeUnit, at("pruned")), "Ready")).toBe(false);
});
