import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ConfigMap, Deployment, keyOf, keyText, Namespace } from "lull/kinds";
import { expect, it, onTestFinished } from "vitest";
import { Child } from "../../../cli/dev/child.ts";
import { freePort } from "../../../cli/dev/loopback.ts";
import { LULL_BIN } from "../../../cli/paths.ts";
import { parseObjects } from "../../../cli/yaml.ts";
import { aBundle } from "../../../functions/bundle-state/testing/builders.ts";
import { lull, scratchFolder } from "../../support/lull.ts";
import { copyExample, succeed } from "../../support/project.ts";
import { useCluster } from "../../support/use-cluster.ts";

const cluster = useCluster({ functions: "bundle-state" });

/** Its roots are of a cluster-scoped kind, and of one whose generation moves with each annotation. */
const NOTES = `
import { defineFunction, defineRoot, ensure, labelled } from "lull";
import { ConfigMap, Deployment, Namespace } from "lull/kinds";

const rootOf = (kind) => defineRoot({
  kind: labelled(kind, { matchLabels: { note: "true" } }),
  owns: [ConfigMap],
  async observe(root, { read }) {
    const at = { namespace: root.metadata.namespace ?? root.metadata.name, name: root.kind.toLowerCase() };
    return { root, at, note: await read.get(ConfigMap, at) };
  },
  plan: ({ root, at, note }) => ensure(root, ConfigMap, { metadata: at, data: { phase: root.status?.phase ?? "" } }, note),
});
export default defineFunction({ name: "notes", roots: [rootOf(Namespace), rootOf(Deployment)] });
`;

function notesProject(name: string) {
  const dir = copyExample("banner", join(scratchFolder(), name));
  writeFileSync(join(dir, "package.json"), JSON.stringify({ name }));
  writeFileSync(join(dir, "src/index.ts"), NOTES);
  return dir;
}

const manifestsOf = (...flags: string[]) => succeed(process.execPath, [LULL_BIN, "manifests", ...flags]);

it("shares no object between lull's install and two projects', whatever their flags", async () => {
  const projects = [[], ...["tenant", "tenant-quota"].map((name) => ["--project", notesProject(name)])];
  const texts = await Promise.all(projects.map((each) => manifestsOf("--monitoring", "--oidc", ...each)));
  const ids = texts.flatMap((text) => parseObjects(text, "manifests").map((object) => keyText(keyOf(object))));
  expect(new Set(ids).size).toBe(ids.length);
});

/** Runs a project's function as its own ServiceAccount, and gives a way to ask it for a pass. */
async function serve(dir: string, name: string) {
  const account = ["-n", `lull-${name}`, "create", "token", `lull.${name}.notes`];
  const config = JSON.parse(await cluster.kubectl(["config", "view", "--raw", "-o", "json"]));
  config.users[0].user = { token: (await cluster.kubectl(account)).trim() };
  const [KUBECONFIG, port] = [join(dir, "kubeconfig"), await freePort()];
  writeFileSync(KUBECONFIG, JSON.stringify(config));
  const env = { KUBECONFIG, HOST: "127.0.0.1", PORT: String(port) };
  const child = new Child(process.execPath, [LULL_BIN, "serve", "notes", "--project", dir], {
    env,
    log: join(dir, "log"),
  });
  onTestFinished(() => child.stop(0));
  const pass = async (root: string) =>
    (await fetch(`http://127.0.0.1:${port}/reconcile/${root}`, { method: "POST" })).json();
  return (root: string) => cluster.until(`a pass of ${root}`, () => pass(root).then((each) => each.outcome && each));
}

it("runs two projects beside lull, and uninstalls one without touching the others", { timeout: 300_000 }, async () => {
  const [red, blue] = ["red", "blue"].map(notesProject);
  const texts = [await manifestsOf("--project", blue), await manifestsOf("--functions", "bundle-state")];
  for (const text of [await manifestsOf("--project", red), texts[0]]) await cluster.kubectl(["apply", "-f", "-"], text);
  const [passOfRed, passOfBlue] = await Promise.all([serve(red, "red"), serve(blue, "blue")]);

  const [namespace, labels] = [await cluster.namespace(), { note: "true" }];
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "web" }] } };
  const spec = { replicas: 0, selector: { matchLabels: labels }, template };
  await cluster.apply([
    { apiVersion: "apps/v1", kind: "Deployment", metadata: { namespace, name: "web", labels }, spec },
  ]);
  await cluster.patch(Namespace, { name: namespace }, { metadata: { labels } });
  for (const root of [`Namespace/${namespace}`, `Deployment/${namespace}/web`]) {
    for (const pass of [passOfRed, passOfBlue])
      expect((await pass(root)).status.conditions).toMatchObject([{ reason: "Ready" }]);
    for (const pass of [passOfRed, passOfBlue]) expect(await pass(root)).toMatchObject({ outcome: "done", changes: 0 });
  }
  expect((await cluster.get(ConfigMap, { namespace, name: "namespace" })).data).toEqual({ phase: "Active" });

  const uidsIn = async (text: string) =>
    JSON.parse(await cluster.kubectl(["get", "-f", "-", "-o", "json"], text)).items.map(({ metadata }) => metadata.uid);
  const before = await Promise.all(texts.map(uidsIn));
  const env = { KUBECONFIG: cluster.dev.plane.kubeconfig };
  const { stdout } = await lull(["doctor", "--probe", "--project", red], { env });
  expect(stdout).toMatch(/^warn +probe notes: notes was not probed/m);
  expect(await lull(["uninstall", "--project", red], { env })).toMatchObject({ code: 0 });
  expect(await Promise.all(texts.map(uidsIn))).toEqual(before);
  expect(await cluster.kubectl(["get", "clusterroles,validatingadmissionpolicies", "-o", "name"])).not.toContain(
    "lull.red",
  );
  const marks = Object.keys((await cluster.get(Deployment, { namespace, name: "web" })).metadata.annotations ?? {});
  expect(marks.filter((key) => key.includes("lull.dev")).sort()).toEqual([
    "blue.lull.dev/identity",
    "blue.lull.dev/status",
  ]);
  const [bundle] = await cluster.apply([aBundle("shop", { matchLabels: { app: "none" } }, { namespace })]);
  expect(await cluster.reconcile("bundle-state", keyText(keyOf(bundle)))).toMatchObject({ outcome: "done" });

  // An unlabelled root is found by the sweep alone, and loses its marks.
  await cluster.patch(Namespace, { name: namespace }, { metadata: { labels: { note: null } } });
  expect(await lull(["sweep", "notes", "--local", "--project", blue], { env })).toMatchObject({ code: 0 });
  expect((await cluster.get(Namespace, { name: namespace })).metadata.annotations).toBeUndefined();

  expect(await lull(["uninstall"], { env })).toMatchObject({ code: 0 });
  expect(await uidsIn(texts[0])).toEqual(before[0]);
});
