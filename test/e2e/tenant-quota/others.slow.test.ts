import {
  ClusterRoleBinding,
  ConfigMap,
  conditionOf,
  controllerOf,
  Deployment,
  Event,
  IDENTITY_ANNOTATION,
  IngressClass,
  isRestored,
  keyOf,
  keyText,
  LimitRange,
  Namespace,
  NetworkPolicy,
  type Obj,
  Pod,
  placeOf,
  ResourceQuota,
  RoleBinding,
  Service,
  ServiceAccount,
  sameKind,
  ValidatingWebhookConfiguration,
} from "lull/kinds";
import { describe, expect, it, onTestFinished } from "vitest";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { TenantNetworkPolicy } from "../../../functions/tenant-quota/isolation/api.ts";
import {
  CLAIM_ANNOTATION,
  DELETABLE_ANNOTATION,
  GATEWAY_NAMESPACE,
  TENANT_LABEL,
} from "../../../functions/tenant-quota/labels.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import { asRestored, lose, restore } from "../../../testing/backup.ts";
import { hasLanded } from "../../../testing/proxy.ts";
import { startWebhook } from "../../../testing/webhook.ts";
import { SEED, seeded, shuffled } from "../../support/seeded.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  aBudget,
  addEnvironment,
  addTenant,
  aGateway,
  aNamespace,
  anEnvironment,
  CPU,
  grantsOf,
  messageOf,
  NAME,
  quotaIn,
  resize,
} from "./builders.ts";

const RETRY_MS = 3000;
const cluster = useCluster({
  functions: NAME,
  admission: true,
  simulate: true,
  settings: { LULL_FIGHT_RETRY: `${RETRY_MS}ms`, LULL_POD_CIDRS: "10.244.0.0/16" },
});

const childIn = (namespace: string) => ({ namespace, name: "default" });
const eventsOf = async ({ metadata }: Obj) =>
  (await cluster.list(Event, { namespace: "default", fields: `involvedObject.uid=${metadata.uid}` })).map(
    ({ type, reason }) => `${type} ${reason}`,
  );

/** Applies an object with kubectl, and gives the warnings. */
const warningsOf = (object: object) =>
  cluster
    .kubectl(["apply", "--server-side", "--force-conflicts", "--warnings-as-errors", "-f", "-"], JSON.stringify(object))
    .then(
      () => "",
      ({ message }) => message,
    );

describe("fights", () => {
  /** Gives a new tenant one Environment, both of this name. */
  async function settle(name: string, size = 1) {
    await addTenant(cluster, name);
    await addEnvironment(cluster, anEnvironment(name, name, size));
    await cluster.settled();
    cluster.proxy.reset();
  }

  /** Expects a fight that is held, then tried once in each interval, and that ends with `stop`. */
  async function expectFight(name: string, resource: string, message: string, meanwhile, stop) {
    onTestFinished(stop);
    const writes = () => cluster.proxy.calls.filter((call) => hasLanded(call) && call.resource === resource).length;
    const root = await cluster.waitFor(Environment, { name }, "Contested");
    const [held, since] = [writes(), Date.now()];
    expect(messageOf(root)).toContain(message);
    expect(held).toBeLessThanOrEqual(10);

    await cluster.until("another try", () => writes() > held);
    await cluster.waitFor(Environment, { name }, "Contested");
    await cluster.until("a second try", () => writes() > held + 1);
    expect(writes() - held).toBeLessThanOrEqual(Math.ceil((Date.now() - since) / RETRY_MS));
    expect(await eventsOf(root)).toEqual(["Warning Contested"]);

    await meanwhile();
    await stop();
    await cluster.waitFor(Environment, { name });
  }

  it("names a webhook that adds to a LimitRange, and still changes the ResourceQuota", async () => {
    await settle("limits", 3);
    const stop = await startWebhook(cluster, [LimitRange], ({ metadata, spec }) => {
      spec.limits[0].max["ephemeral-storage"] = "1Gi";
      metadata.annotations.seen = new Date().toISOString();
    });
    await cluster.patch(LimitRange, childIn("limits"), { metadata: { labels: { touched: "yes" } } });

    const cut = async () => {
      await resize(cluster, "limits", 1);
      await expect.poll(() => grantsOf(cluster, "limits")).toEqual({ limits: "1" });
      expect(await quotaIn(cluster, "limits")).toBe("1");
      await cluster.waitFor(Environment, { name: "limits" }, "Contested");
    };
    await expectFight("limits", "limitranges", "LimitRange/limits/default: spec.limits[0]", cut, stop);
    expect((await cluster.get(LimitRange, childIn("limits"))).spec.limits[0].max).toEqual({
      cpu: "24",
      memory: "48Gi",
    });
  });

  it("undoes one edit of a ResourceQuota at once, and names a controller that goes on", async () => {
    await settle("pods");
    const tune = () =>
      cluster.dev.plane.admin.call({
        method: "PATCH",
        path: objectPath(ResourceQuota, childIn("pods")),
        query: { fieldManager: "quota-tuner" },
        contentType: "application/merge-patch+json",
        body: { spec: { hard: { pods: "100" } } },
      });
    await tune();
    await expect.poll(() => quotaIn(cluster, "pods", "pods")).toBe("5120");
    expect(await eventsOf(await cluster.waitFor(Environment, { name: "pods" }))).toEqual([]);

    const abort = new AbortController();
    await cluster.watch(ResourceQuota, (_, { spec }) => void (spec.hard.pods !== "100" && tune()), {
      namespace: "pods",
      signal: abort.signal,
    });
    await tune();

    const message =
      "ResourceQuota/pods/default: spec.hard.pods does not stay as lull writes it, because of quota-tuner";
    await expectFight(
      "pods",
      "resourcequotas",
      message,
      () => {},
      () => abort.abort(),
    );
    await expect.poll(() => quotaIn(cluster, "pods", "pods")).toBe("5120");
  });

  it("shows what is in force when a webhook caps a ResourceQuota", async () => {
    await settle("capped", 0);
    const stop = await startWebhook(cluster, [ResourceQuota], ({ spec }) => {
      if (spec.hard[CPU] !== "0") spec.hard[CPU] = "500m";
    });
    await resize(cluster, "capped", 1);

    const grantedNow = async () => (await cluster.get(Environment, { name: "capped" })).status.granted[CPU];
    const message =
      'ResourceQuota/capped/default: spec.hard["limits.cpu"] does not stay as lull writes it, because of a mutating webhook';
    await expectFight("capped", "resourcequotas", message, async () => expect(await grantedNow()).toBe("500m"), stop);
    expect([await quotaIn(cluster, "capped"), await grantedNow()]).toEqual(["1", "1"]);
  });
});

describe("a restore", () => {
  const ROOTS = [Tenant, TenantResourceQuota, TenantNetworkPolicy, Environment, TenantGateway];
  const CHILDREN = [
    ResourceQuota,
    LimitRange,
    NetworkPolicy,
    IngressClass,
    ServiceAccount,
    ClusterRoleBinding,
    RoleBinding,
    ConfigMap,
    Deployment,
    Service,
  ];
  const KINDS = [...ROOTS, Namespace, ...CHILDREN];
  const [shop, edge] = [{ name: "shop" }, { name: "edge" }];
  const NAMES = ["made", "adopted"];
  const isRoot = (object: Obj) => ROOTS.some((kind) => sameKind(kind, object));

  async function backUp() {
    const labels = { matchLabels: { [TENANT_LABEL]: "shop" } };
    const lists = await Promise.all(KINDS.slice(1).map((kind) => cluster.list(kind, { labels })));
    return [await cluster.get(Tenant, shop), ...lists.flat()];
  }

  /** Leaves out the annotations that hold a uid or a generation. */
  const contentOf = (object: Obj) => {
    const { metadata, ...content } = asRestored(object);
    const counters = { "lull.dev/generation": "", "deployment.kubernetes.io/revision": "" };
    const annotations = { ...metadata.annotations, ...counters, [IDENTITY_ANNOTATION]: "", [CLAIM_ANNOTATION]: "" };
    return { ...content, metadata: { ...metadata, annotations }, owner: controllerOf(object)?.name };
  };

  async function allReady() {
    // The sweep does this for a gateway, since most of its children give no event.
    await cluster.reconcile(NAME, "TenantGateway/edge");
    for (const root of (await backUp()).filter(isRoot)) {
      const kind = ROOTS.find((each) => sameKind(each, root));
      await cluster.until(
        `${keyText(keyOf(root))} to be its own`,
        async () => !isRestored(await cluster.waitFor(kind, placeOf(root))),
      );
    }
    await cluster.settled();
  }

  it("starts from a tenant whose status alone holds some names", async () => {
    await addTenant(cluster, "shop");
    await cluster.apply([aNamespace("adopted")]);
    await addEnvironment(cluster, anEnvironment("shop", "made", 6, { resourceQuotaName: "q", limitRangeName: "l" }));
    await addEnvironment(cluster, anEnvironment("shop", "adopted", 4));
    await cluster.apply([aGateway("shop", "edge", { ingressClass: "web", type: "LoadBalancer" })]);
    await cluster.patch(TenantNetworkPolicy, shop, { spec: { environmentNetworkPolicies: [{ name: "made" }] } });
    await allReady();
    await cluster.patch(Environment, { name: "made" }, { spec: { resourceQuotaName: null, limitRangeName: null } });
    await cluster.patch(TenantGateway, edge, { spec: { ingressClass: null, type: null } });
    await allReady();

    const namespaces = await Promise.all(NAMES.map((name) => cluster.get(Namespace, { name })));
    expect(namespaces.map(({ metadata }) => metadata.annotations[DELETABLE_ANNOTATION])).toEqual(["true", undefined]);
    expect(await backUp()).toHaveLength(20);
  });

  it.each([
    ["roots first", (objects: Obj[]) => objects, true],
    [
      "children first",
      (objects: Obj[]) => [...objects.filter((each) => !isRoot(each)), ...objects.filter(isRoot).reverse()],
      false,
    ],
    [`shuffled with seed ${SEED}`, (objects: Obj[]) => shuffled(objects, seeded(SEED)), false],
  ])("changes nothing, %s", async (_, ordered, withNamespaces) => {
    const backup = await backUp();
    // A Namespace takes seconds to go. One that stays has a claim for a uid that is gone, as a restored one does.
    const lost = backup.filter((each) => withNamespaces || !sameKind(each, Namespace));
    await withoutValidation(() => lose(cluster, KINDS, lost));
    cluster.proxy.reset();

    expect(await restore(cluster, KINDS, ordered(lost))).toEqual([]);
    await allReady();

    const writes = cluster.proxy.calls.filter(
      (call) => hasLanded(call) && KINDS.some(({ plural }) => plural === call.resource),
    );
    const isChange = ({ method, body, subresource }) => (method !== "PATCH" ? !subresource : body.includes('"/spec"'));
    expect(writes.filter(isChange).map(({ method, path }) => `${method} ${path}`)).toEqual([]);
    expect((await backUp()).map(contentOf)).toEqual(backup.map(contentOf));
    expect(await grantsOf(cluster, "shop")).toEqual({ made: "6", adopted: "4" });
    expect((await cluster.get(TenantResourceQuota, shop)).status.allocated[CPU]).toBe("10");
    expect((await cluster.get(Environment, { name: "made" })).status).toMatchObject({
      resourceQuotaName: "q",
      limitRangeName: "l",
    });
    expect((await cluster.get(TenantGateway, edge)).status).toMatchObject({
      ingressClass: "web",
      type: "LoadBalancer",
    });
    for (const name of NAMES) {
      const { uid } = (await cluster.get(Environment, { name })).metadata;
      expect((await cluster.get(Namespace, { name })).metadata.annotations[CLAIM_ANNOTATION]).toBe(uid);
    }
  });

  it.each([Environment.kind, ResourceQuota.kind])(
    "keeps a share from others while only its %s is back",
    async (first) => {
      const pair = [
        await cluster.get(Environment, { name: "made" }),
        await cluster.get(ResourceQuota, { namespace: "made", name: "q" }),
      ];
      const rest = [
        await cluster.get(LimitRange, { namespace: "made", name: "l" }),
        await cluster.get(NetworkPolicy, childIn("made")),
      ];
      const [early, late] = pair[0].kind === first ? pair : pair.toReversed();
      await addEnvironment(cluster, anEnvironment("shop", "greedy", 0));
      await lose(cluster, KINDS, [...pair, ...rest]);
      await restore(cluster, KINDS, [early]);

      // Admission would refuse the increase once the Environment is back, so it comes as a race would let it.
      await withoutValidation(() => resize(cluster, "greedy", 6));
      await cluster.waitFor(Environment, { name: "greedy" }, "QuotaExceeded");
      await restore(cluster, KINDS, [late, ...rest]);

      await cluster.waitFor(Environment, { name: "made" });
      await expect.poll(() => grantsOf(cluster, "shop")).toEqual({ made: "6", adopted: "4", greedy: "0" });
    },
  );
});

describe("names that match nothing", () => {
  const refsOf = async (kind, name: string) =>
    conditionOf(await cluster.waitFor(kind, { name }, "NotFound", "ResolvedRefs"), "ResolvedRefs").message;

  it("warns of a mistyped Environment in a TenantNetworkPolicy, and names it", async () => {
    await addTenant(cluster, "red");
    const spec = { environmentNetworkPolicies: [{ project: "main", name: "red-prd" }] };
    const message = 'spec.environmentNetworkPolicies[0].name: "red-prd" is not an Environment of this tenant';

    expect(await warningsOf({ ...aBudget("red", 0), kind: TenantNetworkPolicy.kind, spec })).toContain(
      `Warning: ${message}`,
    );
    expect(await refsOf(TenantNetworkPolicy, "red")).toBe(message);
  });

  it("warns of a missing Tenant or budget, and names it", async () => {
    const early = anEnvironment("nobody", "early", 0, {}, { annotations: { [IDENTITY_ANNOTATION]: "early/former" } });

    expect(await warningsOf(early)).toContain("Warning: spec.tenant: TenantResourceQuota nobody does not exist");
    expect(await refsOf(Environment, "early")).toBe(
      "spec.tenant: Tenant nobody does not exist; spec.tenant: TenantResourceQuota nobody does not exist",
    );
    expect(await warningsOf(aBudget("nobody", 1))).toContain("Warning: metadata.name: Tenant nobody does not exist");
    expect(await refsOf(TenantResourceQuota, "nobody")).toBe("metadata.name: Tenant nobody does not exist");
  });

  it("refuses a new quota key that Kubernetes does not know, and reports a stored one where it is", async () => {
    const [budget, typo] = [
      aBudget("keys", 10, { "limit.cpus": "1" }),
      anEnvironment("keys", "typo", 0, { resourceQuota: { "limit.cpu": "1" } }),
    ];
    await addTenant(cluster, "keys");
    await addEnvironment(cluster, anEnvironment("keys", "keys", 3));
    await expect(cluster.apply([budget])).rejects.toThrow('spec.hard: "limit.cpus" is not a quota key');
    await expect(cluster.apply([typo])).rejects.toThrow('spec.resourceQuota: "limit.cpu" is not a quota key');

    await withoutValidation(() => cluster.apply([budget, typo]));
    expect(messageOf(await cluster.waitFor(TenantResourceQuota, budget.metadata, "InvalidSpec", "Stalled"))).toContain(
      "limit.cpus",
    );
    expect(messageOf(await cluster.waitFor(Environment, typo.metadata, "InvalidSpec", "Stalled"))).toContain(
      "limit.cpu",
    );
    for (const size of ["1", "2"]) {
      await addEnvironment(cluster, anEnvironment("keys", "keys", size));
      expect(await quotaIn(cluster, "keys")).toBe(size);
    }
  });
});

it("passes up why a gateway's Pods do not run, and records its rollouts", async () => {
  const at = { name: "stuck" };
  const saysNow = (text: string) =>
    expect
      .poll(
        async () =>
          (await cluster.reconcile(NAME, "TenantGateway/stuck")) && messageOf(await cluster.get(TenantGateway, at)),
      )
      .toContain(text);
  const quota = {
    apiVersion: "v1",
    kind: ResourceQuota.kind,
    metadata: childIn(GATEWAY_NAMESPACE),
    spec: { hard: { pods: "0" } },
  };
  await cluster.apply([quota]);
  await cluster.until(
    "the quota to count",
    async () => (await cluster.get(ResourceQuota, quota.metadata)).status?.used,
  );

  const [root] = await cluster.apply([aGateway("notenant", "stuck")]);
  await saysNow("Deployment/kubegems-gateway/stuck: ReplicaFailure: exceeded quota");
  await cluster.delete(ResourceQuota, quota.metadata);
  await cluster.waitFor(TenantGateway, at);
  await expect
    .poll(async () => (await eventsOf(root)).sort())
    .toEqual(["Normal RolloutComplete", "Normal RolloutStarted", "Warning RolloutFailed"]);

  const [pod] = await cluster.list(Pod, { namespace: GATEWAY_NAMESPACE, labels: { matchLabels: { app: "stuck" } } });
  const containerStatuses = [
    { ...pod.status.containerStatuses[0], ready: false, state: { waiting: { reason: "ImagePullBackOff" } } },
  ];
  await cluster.patch(
    Pod,
    pod.metadata,
    { status: { conditions: [{ type: "Ready", status: "False" }], containerStatuses } },
    "status",
  );
  await saysNow("ImagePullBackOff");
  await cluster.waitFor(TenantGateway, at, "RolloutComplete", "RolledOut");
});

/** Runs `act` until it passes, with lull's validating webhooks switched off. */
async function withoutValidation(act: () => Promise<unknown>) {
  const [{ metadata, webhooks }] = await cluster.list(ValidatingWebhookConfiguration);
  await cluster.patch(ValidatingWebhookConfiguration, metadata, { webhooks: [] });
  await cluster.until("the API server to skip the webhooks", async () => (await act()) ?? true);
  await cluster.patch(ValidatingWebhookConfiguration, metadata, { webhooks });
  const invalid = JSON.stringify(aBudget("probe", "-1"));
  await cluster.until("the API server to call the webhooks", () =>
    cluster.kubectl(["create", "--dry-run=server", "-f", "-"], invalid).then(
      () => false,
      () => true,
    ),
  );
}
