import { ConfigMap, Deployment, Namespace, type Obj, Secret } from "lull/kinds";
import { tenancy } from "../../../functions/index.ts";
import { Controller } from "../../../functions/tenancy/api.ts";
import { BY_OTHERS, type FullScenario } from "../../../testing/faults/scenario.ts";
import { aFleet, appChart, watchRollout } from "../../e2e/tenancy/fleet.ts";
import { unimpersonated, watchInvariants } from "../../e2e/tenancy/invariants.ts";
import { aChartMap, aController, aPage, example, fromConfigMap, HOME } from "../../e2e/tenancy/objects.ts";
import type { TestCluster } from "../../support/cluster.ts";

const chart = aChartMap("shop", [
  aPage("migration", {}, { "helm.sh/hook": "pre-upgrade", "helm.sh/hook-delete-policy": "hook-succeeded" }),
  "{ apiVersion: v1, kind: Secret, metadata: { name: password }, data: { password: {{ randAlphaNum 9 | b64enc }} } }",
  aPage("{{ .Values.page }}"),
]);

const tenancies = {
  fn: tenancy,
  brokenByUndoing: (object: string) => `${object} went back a revision`,
  namespaces: [HOME, "shop"],
  given: [...example("applier-rbac.yaml"), chart],
  kinds: [Controller, Namespace, Secret, ConfigMap],
  generations: ["askedIn", "runBy", "lull.dev/created-by", "lull.dev/namespaces"],
  /** The password is random. That it is the record's is one of the invariants. */
  view(object: Obj) {
    if (object.kind !== Secret.kind) return object;
    const { data = {} } = object as Secret;
    const { hashes = {}, ...progress } = data.progress ? JSON.parse(atob(data.progress)) : {};
    return { ...object, data: { keys: Object.keys(data), progress, hashed: Object.keys(hashes).sort() } };
  },
  async invariants(cluster: TestCluster, signal: AbortSignal) {
    const { violations } = await watchInvariants(cluster, { signal });
    return async () => {
      // A record's watch may lag behind its object's.
      await cluster.until("the watches to agree", () => violations().length === 0, 3000).catch(() => {});
      return [...violations(), ...unimpersonated(cluster)];
    };
  },
};

const showing = (page: string) => aController("shop", { shop: [fromConfigMap("shop", { page })] });
const installed = { Controller: 1, Secret: 2, ConfigMap: 1 };

export const release: FullScenario = {
  ...tenancies,
  name: "release",
  children: [ConfigMap],
  leaks: [Secret, ConfigMap],
  steps: [
    { name: "install", apply: [showing("old")], leaves: installed, repeatable: true },
    { name: "upgrade", apply: [showing("new")], leaves: installed },
    { name: "delete", remove: [showing("new")], leaves: {} },
  ],
};

const PAGES = 40;
const book = aChartMap(
  "book",
  Array.from({ length: PAGES }, (_, n) => aPage(`page-${n}`)),
);
const reader = aController("reader", { shop: [fromConfigMap("book")] });

/** At 0.6 s a write, a pass is cut after most of its objects. */
export const largeRelease: FullScenario = {
  ...tenancies,
  name: "large release",
  given: [...tenancies.given, book],
  faults: ["slow"],
  delaysMs: { write: 600, read: 10 },
  steps: [
    { name: "install", apply: [reader], leaves: { Controller: 1, Secret: 1, ConfigMap: PAGES } },
    { name: "delete", remove: [reader], leaves: {} },
  ],
};

const MEMBERS = ["first", "second"];
const running = (values: object) => aFleet("fleet", MEMBERS, values, { rollout: { maxUnavailable: 1 } });
const deployed = { Controller: 1, Secret: 2, Deployment: 2 };

/** v2 never gets ready, so the second tenancy must never get it. The others have no Pods, to be quick. */
export const fleet: FullScenario = {
  ...tenancies,
  name: "fleet",
  namespaces: [HOME, ...MEMBERS],
  given: [...example("applier-rbac.yaml"), appChart],
  kinds: [Controller, Secret, Deployment],
  leaks: [Secret, Deployment],
  children: [Deployment],
  // A ticket is a resourceVersion, a target hashes a uid, and a Pod has a generated name. An overtaken step may make no revision.
  traces: ["ticket", "target", "podStatus", "revision", "lull.dev/revision"],
  steps: [
    { name: "install", apply: [running({ image: "v1", replicas: 0 })], leaves: deployed, repeatable: true },
    {
      name: "get stuck",
      apply: [running({ image: "v2", pool: "none" })],
      leaves: deployed,
      unready: ["Controller"],
      overtakable: true,
    },
    { name: "mend", apply: [running({ image: "v3", pool: "none", replicas: 0 })], leaves: deployed },
  ],
  async invariants(cluster, signal) {
    const ofReleases = await tenancies.invariants(cluster, signal);
    const rollout = await watchRollout(cluster, MEMBERS, signal);
    return async () => {
      const { peak, upgrades } = await rollout.history();
      const isInOrder = /^(first v2, )?first v3, second v3$/.test(upgrades.join(", "));
      return [
        ...(await ofReleases()),
        ...(peak > 1 ? [`${peak} tenancies were upgraded and not ready`] : []),
        ...(isInOrder ? [] : [`the upgrades were ${upgrades.join(", ")}`]),
      ];
    };
  },
};

const owner = aController("owner", { owned: [] }, { namespaceDeletionPolicy: "Delete" });

export const tenancyNamespace: FullScenario = {
  ...tenancies,
  name: "tenancy's namespace",
  slow: true,
  aimAt: [Namespace],
  faults: ["killed", "answer lost", "stalled", ...BY_OTHERS],
  leaks: [Namespace],
  steps: [
    { name: "create", apply: [owner], leaves: { Controller: 1, Namespace: 1 } },
    { name: "delete", remove: [owner], leaves: {} },
  ],
};
