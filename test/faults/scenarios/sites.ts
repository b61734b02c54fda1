import { ConfigMap, Deployment, Node, Pod, Service } from "lull/kinds";
import { aPod } from "../../../functions/bundle-state/testing/builders.ts";
import { sites as sitesFunction } from "../../../functions/index.ts";
import { EDeployment } from "../../../functions/sites/deployment/api.ts";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { BY_OTHERS, type FullScenario } from "../../../testing/faults/scenario.ts";
import { watchInvariants } from "../../e2e/sites/invariants.ts";
import { aGroup, aNode, anEDeployment, aUnit, readyStatus } from "../../e2e/sites/objects.ts";
import { watchUpgrades, running as withImage } from "../../e2e/sites/rollouts.ts";
import type { TestCluster } from "../../support/cluster.ts";

const sites = {
  fn: sitesFunction,
  // The hosts files come from a singleton.
  remade: [ConfigMap],
  invariants: async (cluster: TestCluster) => (await watchInvariants(cluster)).check,
};
const nodes = [aNode("edge1"), aNode("edge2", { zone: "north" })];

const taints = [{ key: "site", value: "depot", effect: "PreferNoSchedule" as const }];
const depot = aUnit("depot", { nodes: ["edge1"], setNode: { labels: { tier: "store" }, taints } });
const shops = aGroup("shops", { nodeUnits: ["depot"] });

export const units: FullScenario = {
  ...sites,
  name: "units",
  given: nodes,
  kinds: [NodeUnit, NodeGroup, Node, ConfigMap],
  children: [Node],
  steps: [
    {
      name: "create",
      apply: [depot, shops],
      leaves: { NodeUnit: 1, NodeGroup: 1, ConfigMap: 1 },
      repeatable: true,
    },
    {
      name: "change",
      apply: [aUnit("depot", { nodes: ["edge2"], unschedulable: true }), aGroup("shops", { selector: {} })],
      leaves: { NodeUnit: 1, NodeGroup: 1, ConfigMap: 1 },
      overtakable: true,
    },
    { name: "delete", remove: [shops, depot], leaves: {} },
  ],
};

const zones = aGroup("zones", { autoFindNodeKeys: ["zone"] });

export const autoUnit: FullScenario = {
  ...sites,
  name: "auto unit",
  given: nodes,
  kinds: [NodeUnit, NodeGroup, Node, ConfigMap],
  aimAt: [NodeUnit],
  faults: ["answer lost", "stalled", "reading stalled", ...BY_OTHERS],
  steps: [
    { name: "create", apply: [zones], leaves: { NodeGroup: 1, NodeUnit: 1, ConfigMap: 1 } },
    { name: "delete", remove: [zones], leaves: { NodeUnit: 1, ConfigMap: 1 } },
  ],
};

const namespace = "default";
const east = aUnit("east", { nodes: ["edge1"] });
const till = (minReadySeconds = 0) =>
  anEDeployment("till", { replicas: 0, minReadySeconds, placement: { nodeUnits: ["east"] } });
const cache = aPod("cache", { namespace, labels: { app: "cache" } });
const published = {
  apiVersion: "v1",
  kind: Service.kind,
  metadata: { namespace, name: "cache", labels: { "lull.dev/site-hosts": "true" } },
  spec: { clusterIP: "None", selector: { app: "cache" }, ports: [{ port: 80 }] },
};
const running = { NodeUnit: 1, ConfigMap: 1, EDeployment: 1, Deployment: 1 };

/** Also the two fixed roots: the hosts files, and what a unit leaves that goes without its finalizer. */
export const workloads: FullScenario = {
  ...sites,
  name: "workloads",
  given: [...nodes, { ...cache, spec: { ...cache.spec, nodeName: "edge1" } }],
  kinds: [EDeployment, NodeUnit, Node, Deployment, Service, ConfigMap],
  aimAt: [EDeployment, Deployment, ConfigMap, Node],
  children: [Deployment, ConfigMap],
  steps: [
    { name: "create", apply: [east, till()], leaves: running, repeatable: true },
    {
      name: "change",
      apply: [till(1), published],
      act: (cluster) =>
        cluster.until("the Pod to run", async () => (await cluster.get(Pod, cache.metadata)).status?.podIP),
      leaves: { ...running, Service: 1 },
      overtakable: true,
    },
    // A missing unit's Deployment is left as it is, so the next step cannot be the one that overtakes.
    { name: "change again", apply: [till(2)], leaves: { ...running, Service: 1 } },
    {
      name: "lose the unit",
      async act(cluster) {
        // Paused, or it could get the finalizer back in between.
        const metadata = { finalizers: null, annotations: { "lull.dev/paused": "true" } };
        await cluster.patch(NodeUnit, east.metadata, { metadata });
        await cluster.delete(NodeUnit, east.metadata);
      },
      undoingRestores: true,
      // The placement still names the unit, so its Deployment stays.
      leaves: { EDeployment: 1, Deployment: 1, Service: 1 },
      unready: [EDeployment.kind],
    },
    { name: "delete", remove: [till(), published], leaves: {} },
  ],
};

const SITES = ["second", "away", "first"];
const siteNodes = SITES.map((name) => ({ ...aNode(name), status: readyStatus(name === "away" ? "False" : "True") }));
/** Its Pods would wait for a Node with another label, so it is ready only with none. Only the first site ever has one. */
function aShop(image: string, replicas = 0) {
  const template = { spec: { ...withImage(image).template.spec, nodeSelector: { pool: "none" } } };
  const placement = { nodeUnits: ["away", "first", "second"] };
  const overrides = [{ targets: ["first"], replicas }];
  return anEDeployment("shop", { placement, rollout: {}, replicas: 0, template, overrides });
}
const atEachSite = { EDeployment: 1, Deployment: 3 };

/** v2 never gets ready, so the second site must never get it. The site that is offline must get nothing. */
export const staged: FullScenario = {
  ...sites,
  name: "staged sites",
  given: [...siteNodes, ...SITES.map((name) => aUnit(name, { nodes: [name] }))],
  kinds: [EDeployment, Deployment],
  children: [Deployment],
  // A ticket is a resourceVersion.
  traces: ["ticket"],
  steps: [
    { name: "create", apply: [aShop("v1")], leaves: atEachSite, repeatable: true },
    {
      name: "get stuck",
      apply: [aShop("v2", 1)],
      leaves: atEachSite,
      unready: [EDeployment.kind],
      overtakable: true,
    },
    { name: "mend", apply: [aShop("v3")], leaves: atEachSite, unready: [EDeployment.kind] },
  ],
  async invariants(cluster, signal) {
    const [ofSites, history] = [await sites.invariants(cluster), await watchUpgrades(cluster, signal)];
    return async () => {
      const { peak, upgrades } = await history();
      // A second controller may put an earlier image back.
      const isInOrder = /^(shop-first v\d, )*shop-first v3(, shop-second v[13])+$/.test(upgrades.join(", "));
      return [
        ...(await ofSites()),
        ...(peak > 1 ? [`${peak} sites were upgraded and not ready`] : []),
        ...(isInOrder ? [] : [`the upgrades were ${upgrades.join(", ")}`]),
      ];
    };
  },
};
