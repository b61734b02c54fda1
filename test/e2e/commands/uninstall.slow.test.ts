import * as k from "lull/kinds";
import { beforeAll, expect, it } from "vitest";
import { objectsOf } from "../../../cli/manifests/install.ts";
import { installOptions } from "../../../cli/manifests/options.ts";
import { POLICY_KINDS } from "../../../cli/manifests/policies.ts";
import { functionsIn } from "../../../cli/registry.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { FUNCTION_LABEL, inSystem, PART_OF, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { PingSource, WIRING_KINDS } from "../../../shared/knative/kinds.ts";
import { sameType } from "../../../shared/kube/objects.ts";
import { bundlesIn } from "../../support/bundles.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn } from "./use-lull.ts";

/* The tests run in order, and each removes more of one install. */

const settings = { LULL_ROOT_SELECTOR: "!former", LULL_TENANT_GRACE: "1h" };
const ACCESS = { LULL_TENANT_ACCESS: "true" };
const cluster = useCluster({
  functions: "bundle-state,sites,tenant-quota",
  admission: true,
  proxy: false,
  install: { settings: { ...settings, ...ACCESS } },
});
const { run, text, json } = lullOn(cluster);

const WEBHOOKS = [k.MutatingWebhookConfiguration, k.ValidatingWebhookConfiguration];
const RIGHTS = [k.ServiceAccount, k.ClusterRole, k.ClusterRoleBinding, k.Role, k.RoleBinding];
const KINDS = [...WIRING_KINDS, ...WEBHOOKS, ...POLICY_KINDS, ...RIGHTS, k.Lease, k.Deployment] as k.Kind[];
const FORMER_FINALIZER = "finalizer.gems.kubegems.io/namespace";

const an = ({ apiVersion, kind }: k.Kind<unknown>, metadata: object, spec: object) => ({
  apiVersion,
  kind,
  metadata,
  spec,
});
const finalizersOn = async (kind: k.Kind, name: string) => (await cluster.get(kind, { name })).metadata.finalizers;

/** Gives, for each object of an install, the parts that depend on its functions. */
function outline(objects) {
  const relevant = objects.filter(
    (each) => KINDS.some((kind) => sameType(kind, each)) && !each.metadata.name.startsWith("lull-gateway"),
  );
  const partsOf = ({ rules, webhooks, spec }) => ({
    rights: rules?.flatMap(({ apiGroups, resources }) => resources.map((each) => `${apiGroups} ${each}`)).sort(),
    webhooks: webhooks?.map(({ name }) => name),
    watches: spec?.resources,
    served: spec?.template?.spec.containers[0].env?.find(({ name }) => name === "LULL_FUNCTIONS")?.value,
  });
  return Object.fromEntries(relevant.map((each) => [k.keyText(k.keyOf(each)), partsOf(each)]));
}

async function stored() {
  const lists = await Promise.all(KINDS.map((kind) => cluster.list(kind, { labels: { matchLabels: PART_OF } })));
  return outline(lists.flat());
}

const freshInstallOf = (functions: string) =>
  outline(
    objectsOf(installOptions({ functions: functionsIn(functions), settings: { LULL_ROOT_SELECTOR: "!former" } })),
  );

const pingsOf = (name: string) => cluster.list(PingSource, { labels: { matchLabels: { [FUNCTION_LABEL]: name } } });

/** Drops the events that are still being tried on a function that has gone. */
async function quiet() {
  await expect.poll(() => cluster.dev.sources.isListening()).toBe(true);
  cluster.dev.broker.restart();
  await cluster.settled();
}

beforeAll(async () => {
  // Here the admission server is a process, so its Deployment is only stored.
  await cluster.apply(objectsOf(cluster.dev.options.install).filter(({ kind }) => kind === k.Deployment.kind));
  const former = { name: "former", labels: { former: "yes" }, finalizers: [FORMER_FINALIZER] };
  for (const root of [
    an(NodeUnit, { name: "east" }, {}),
    an(Tenant, { name: "acme" }, { admin: ["ann"] }),
    an(Environment, former, { tenant: "acme", project: "shop", namespace: "former", deletePolicy: "delLabels" }),
  ])
    await cluster.until("admission", () => cluster.apply([root]));
  await cluster.waitFor(NodeUnit, { name: "east" });
  await cluster.waitFor(Tenant, { name: "acme" }, "AwaitingObjects");
  await cluster.settled();
});

it("refuses a function that lull does not have, and finds nothing of one that is not installed", async () => {
  const before = await stored();
  expect(await run(["uninstall", "--functions", "sties"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^lull: there is no function "sties"/),
  });
  expect(await text(["uninstall", "--functions", "tenancy"])).toBe("tenancy is not installed.\n");
  expect(await stored()).toEqual(before);
});

it("removes one function, and leaves what an install of the others has", async () => {
  const before = await stored();
  expect((await pingsOf("tenant-quota")).map(k.nameOf)).toContainEqual(expect.stringContaining("-alarm-"));
  const rehearsed = await json(["uninstall", "--functions", "tenant-quota", "--dry-run"]);
  expect(await stored()).toEqual(before);

  const { done } = await json(["uninstall", "--functions", "tenant-quota"]);
  expect(done).toEqual(expect.arrayContaining(rehearsed.done));
  expect(await stored()).toEqual(freshInstallOf("bundle-state,sites"));
  expect(await pingsOf("tenant-quota")).toEqual([]);
  expect(await cluster.list(k.ClusterRoleBinding, { labels: k.withLabelKeys("lull.dev/access-to") })).toEqual([]);
  expect(await finalizersOn(Tenant, "acme")).toBeUndefined();
  expect(await finalizersOn(Environment, "former")).toEqual([FORMER_FINALIZER]);
  expect(await finalizersOn(NodeUnit, "east")).toHaveLength(1);
  expect(await text(["uninstall", "--functions", "tenant-quota"])).toBe("tenant-quota is not installed.\n");
});

it("keeps the others working, with their admission rules", async () => {
  await quiet();
  await cluster.apply([an(NodeUnit, { name: "west" }, {})]);
  await cluster.waitFor(NodeUnit, { name: "west" });
  const invalid = an(NodeUnit, { name: "bad" }, { setNode: { labels: { "lull.dev/mine": "x" } } });
  await expect(cluster.apply([invalid])).rejects.toThrow(/denied the request/);
  await expect.poll(async () => (await run(["doctor"])).stdout).not.toContain("FAIL");
});

it("cleans up after a function whose Service was deleted by hand, and removes admission with its last user", async () => {
  await cluster.settled();
  await cluster.kubectl(["delete", "-n", SYSTEM_NAMESPACE, "ksvc,trigger", "-l", `${FUNCTION_LABEL}=sites`]);
  expect(await text(["uninstall", "--functions", "sites"])).toMatch(/give lull manifests --functions bundle-state$/m);

  expect(await stored()).toEqual(freshInstallOf("bundle-state"));
  expect(await cluster.find(k.Service, inSystem("admission"))).toBeUndefined();
  expect(await finalizersOn(NodeUnit, "east")).toBeUndefined();
  await quiet();
  const { shopWith, shows } = bundlesIn(cluster);
  await shows(await shopWith([]), { reason: "NoMembers" });
});

it("removes what functions share with the last one", async () => {
  await text(["uninstall", "--functions", "bundle-state"]);
  expect(await stored()).toEqual({});
});
