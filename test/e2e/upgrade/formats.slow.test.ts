import { dirname, join } from "node:path";
import { crdNameOf, isTrue, keyOf, keyText } from "lull/kinds";
import { expect, it, onTestFinished, vi } from "vitest";
import { ROOTS } from "../../../cli/commands/cluster/target.ts";
import { findProgram } from "../../../cli/dev/programs.ts";
import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { dataPath } from "../../support/data.ts";
import { lull, run, scratchFolder, startDev } from "../../support/lull.ts";
import { buildRelease, FORMATS } from "../../support/releases.ts";

const ROOT_KINDS = ROOTS.filter(({ def }) => "crd" in def.kind).map(({ def }) => crdNameOf(def.kind));
const OTHER_KINDS = [
  ...["namespaces", "nodes", "machines", "deployments", "replicasets", "jobs", "pods", "services", "secrets"],
  ...["configmaps", "resourcequotas", "limitranges", "networkpolicies", "ingressclasses"],
];

async function clusterIn(dir: string) {
  const [program, kubeconfig] = [await findProgram("kubectl"), join(dir, "kubeconfig")];
  async function kubectl(...args: string[]) {
    const flags = ["--kubeconfig", kubeconfig, "--cache-dir", join(dir, "kubectl-cache")];
    const { code, stdout, stderr } = await run(program, [...flags, ...args]);
    expect(code, stderr).toBe(0);
    return stdout;
  }
  const list = async (kinds: string[]) => JSON.parse(await kubectl("get", kinds.join(), "-A", "-o", "json")).items;
  const isCurrent = ({ metadata, status }) => status.observedGeneration === metadata.generation;

  /** Waits until every root is Ready and a sweep of every function changes nothing. */
  async function atRest() {
    const wait = { timeout: 180_000, interval: 1000 };
    const unready = async () => (await list(ROOT_KINDS)).filter((root) => !isTrue(root, "Ready") || !isCurrent(root));
    await expect.poll(unready, wait).toEqual([]);
    const sweep = async () => JSON.parse((await lull(["sweep", "-o", "json", "--kubeconfig", kubeconfig])).stdout);
    await expect.poll(sweep, wait).toMatchObject(Array(5).fill({ changes: 0, deferred: 0, failed: 0 }));
    expect(await unready()).toEqual([]);
  }

  /** Each object's identity and content. Of a release record, only its render and revision count. */
  async function contents() {
    const objects = (await list([...ROOT_KINDS, ...OTHER_KINDS])).filter(
      ({ metadata }) => metadata.namespace !== SYSTEM_NAMESPACE || metadata.name.startsWith("hosts-"),
    );
    return Object.fromEntries(
      objects.map((object) => {
        const { metadata, spec, data, type } = object;
        const isRecord = type === "lull.dev/release";
        const content = isRecord ? { render: data.render, revision: JSON.parse(atob(data.progress)).revision } : data;
        const { uid, generation, labels, deletionTimestamp } = metadata;
        return [keyText(keyOf(object)), { uid, generation, labels, deletionTimestamp, spec, content }];
      }),
    );
  }

  return { kubectl, list, atRest, contents };
}

/** Gives what an earlier lull's objects become. They gain three labels, and a term in each NetworkPolicy. */
function migrated(contents) {
  const after = structuredClone(contents);
  after["Namespace/kubegems-gateway"].labels["pod-security.kubernetes.io/enforce"] = "baseline";
  after[`Namespace/${SYSTEM_NAMESPACE}`].labels["istio-injection"] = "disabled";
  for (const [key, object] of Object.entries<typeof contents>(after)) {
    if (key.startsWith(`ConfigMap/${SYSTEM_NAMESPACE}/hosts-`))
      object.labels = { ...object.labels, "lull.dev/hosts-file": "true" };
    if (key.startsWith("NetworkPolicy/")) {
      const platform = object.spec.ingress[1].from[0].namespaceSelector;
      platform.matchExpressions.push({ key: "gems.kubegems.io/tenant", operator: "DoesNotExist" });
      object.generation++;
    }
  }
  return after;
}

it.for(FORMATS)(
  "takes over a cluster of format $format, and replaces, restarts and renders nothing",
  { timeout: 900_000 },
  async ({ commit }) => {
    const [old, dir] = [buildRelease(commit), scratchFolder()];
    const examples = join(old, "functions/tenancy/examples");
    vi.stubEnv("CHART_HOME", join(examples, "charts"));
    vi.stubEnv("LULL_POD_CIDRS", "10.244.0.0/16");
    // The earlier version would start its own release of Kubernetes, which LULL_KUBERNETES may be older than.
    vi.stubEnv("KUBEBUILDER_ASSETS", dirname(await findProgram("kube-apiserver")));
    onTestFinished(() => void vi.unstubAllEnvs());
    const { kubectl, list, atRest, contents } = await clusterIn(dir);

    const earlier = startDev(["--dir", dir, "--demo"], [process.execPath, join(old, "dist/lull.cjs")]);
    await earlier.says(/^demo: done/m);
    await kubectl("apply", "-f", join(examples, "applier-rbac.yaml"), "-f", dataPath("upgrade/cluster.yaml"));
    await atRest();
    const before = await contents();
    expect(Object.keys(before)).toEqual(
      expect.arrayContaining(["Secret/shop-one/db-key", "NetworkPolicy/orchard-dev/default", "Job/shop-one/seed"]),
    );
    await earlier.stop();

    await startDev(["--dir", dir]).kubeconfig();
    await atRest();
    expect(await contents()).toEqual(migrated(before));
    expect((await list(["events"])).filter(({ reason }) => reason === "Deleted")).toEqual([]);

    // The earlier record lists the hooks among the release's objects, and does not say that the Job has run.
    await kubectl("delete", "job", "seed", "-n", "shop-one");
    await atRest();
    expect((await contents())["Job/shop-one/seed"]).toBeUndefined();
    const values = [{ op: "add", path: "/spec/tenancies/0/charts/0/values/v", value: "2" }];
    await kubectl("patch", "controller", "shops", "-n", "multi-tenancy", "--type=json", "-p", JSON.stringify(values));
    await atRest();
    const upgraded = await contents();
    expect(upgraded["ConfigMap/shop-one/app"].content).toEqual({ v: "2" });
    for (const hook of ["Secret/shop-one/db-key", "Job/shop-one/migrate"]) expect(upgraded[hook]).toEqual(before[hook]);
  },
);
