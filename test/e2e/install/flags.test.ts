import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parseAllDocuments } from "yaml";
import { findProgram } from "../../../cli/dev/programs.ts";
import { lull, run, scratchFolder } from "../../support/lull.ts";

const parse = (text: string) => parseAllDocuments(text).map((document) => document.toJS());
const ofKind = (objects, kind: string) => objects.find((object) => object.kind === kind);
const templatesOf = (objects) => objects.flatMap(({ spec }) => (spec?.template?.spec?.containers ? spec.template : []));

async function install(...flags: string[]) {
  const { stdout, stderr } = await lull(["manifests", "--functions=sites", "--no-crds", ...flags]);
  expect(stderr).toBe("");
  return parse(stdout);
}

it("gives every container the variables, the Secrets and the CA bundle", async () => {
  const templates = templatesOf(
    await install(
      ...["--env=HTTPS_PROXY=http://a=$(b)@proxy", "--env=NODE_OPTIONS=--trace-warnings", "--env=LULL_LOG_LEVEL=debug"],
      ...["--env-from-secret=collector", "--ca-bundle=trusted:ca-bundle.crt", "--broker=existing:mine"],
    ),
  );

  expect(templates).toHaveLength(2);
  for (const { spec } of templates) {
    const [{ env, envFrom, volumeMounts }] = spec.containers;
    expect(Object.fromEntries(env.map(({ name, value }) => [name, value]))).toMatchObject({
      HTTPS_PROXY: "http://a=$$(b)@proxy",
      NODE_OPTIONS: "--max-old-space-size=192 --trace-warnings",
      LULL_LOG_LEVEL: "debug",
      NODE_EXTRA_CA_CERTS: "/etc/lull/ca/ca.crt",
      SSL_CERT_DIR: "/etc/lull/ca",
    });
    expect(envFrom).toEqual([{ secretRef: { name: "collector" } }]);
    expect(volumeMounts.map(({ mountPath }) => mountPath)).toEqual([
      "/var/run/secrets/lull.dev/broker",
      "/etc/lull/ca",
    ]);
    expect(spec.volumes).toMatchObject([
      {
        projected: { sources: [{ serviceAccountToken: { audience: "eventing.knative.dev/broker/lull-system/mine" } }] },
      },
      { configMap: { name: "trusted", items: [{ key: "ca-bundle.crt", path: "ca.crt" }] } },
    ]);
  }
});

it.each([
  [["--env=hunter2"], "--env takes KEY=VALUE"],
  [["--env=a b=hunter2"], `"a b" is not a variable's name`],
  [["--env=PORT=1"], "PORT is for Knative and the manifests to set"],
  [["--env=LULL_SWEPT=1m"], 'there is no setting "LULL_SWEPT"'],
  [["--env=SSL_CERT_DIR=/a", "--ca-bundle=a"], "--ca-bundle sets SSL_CERT_DIR"],
  [["--env-from-secret=A"], `"A" is not a Secret's name`],
  [["--ca-bundle=a:../b"], "--ca-bundle takes"],
])("refuses %o", async (flags, message) => {
  const { code, stdout, stderr } = await lull(["manifests", ...flags]);
  expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
  expect(stderr).not.toContain("hunter2");
});

it.each([
  { flags: [], readOnly: true, writable: { tenancy: ["/tmp"], sites: [], admission: [] } },
  { flags: ["--writable-root"], readOnly: false, writable: { tenancy: [], sites: [], admission: [] } },
])("says where the containers may write: $flags", async ({ flags, readOnly, writable }) => {
  const templates = templatesOf(await install("--functions=sites,tenancy", ...flags));
  const containers = templates.flatMap(({ spec }) => spec.containers);
  const mounts = containers.map(({ args, volumeMounts }) => [
    args[1],
    volumeMounts.filter((mount) => !mount.readOnly).map(({ mountPath }) => mountPath),
  ]);

  expect(Object.fromEntries(mounts)).toEqual(writable);
  for (const { securityContext } of containers) expect(securityContext.readOnlyRootFilesystem).toBe(readOnly);
});

it("keeps Istio's sidecar out, unless it joins the mesh", async () => {
  const injectionOf = (objects) => ofKind(objects, "Namespace").metadata.labels["istio-injection"];
  const [plain, meshed] = await Promise.all([install(), install("--mesh=istio")]);

  expect([injectionOf(plain), injectionOf(meshed)]).toEqual(["disabled", "enabled"]);
  const { annotations } = ofKind(meshed, "Deployment").spec.template.metadata;
  expect(annotations["traffic.sidecar.istio.io/excludeInboundPorts"]).toBe("8443");
});

it("lets only lull's sources and pods send to the Broker under OIDC", async () => {
  const { from, to } = ofKind(await install("--oidc"), "EventPolicy").spec;

  expect(to).toMatchObject([{ ref: { kind: "Broker", name: "lull" } }]);
  expect(from.map(({ sub }) => sub.replace("system:serviceaccount:lull-system:", ""))).toEqual([
    ...["lull-sites", "lull-admission"],
    ...["cluster*", "namespaced*", "sites-*"],
  ]);
});

describe("--output-dir", () => {
  const write = (dir: string, ...flags: string[]) => lull(["manifests", "--output-dir", dir, ...flags]);

  it("writes what standard output would get, and removes what a later run lacks", async () => {
    const dir = join(scratchFolder(), "my install");
    const flags = ["--functions=sites", "--pull-secret=registry", "--oidc"];
    expect((await write(dir)).stdout.split("\n")).toContain(join(dir, "tenancy", "service.yaml"));
    writeFileSync(join(dir, "tenancy", "mine.yaml"), "a: b\n");
    const saved = join(dir, "sites", "service.yaml");
    writeFileSync(saved, `\uFEFF${readFileSync(saved, "utf8").replaceAll("\n", "\r\n")}`);

    expect((await write(dir, ...flags)).code).toBe(0);

    const built = parse((await run(await findProgram("kubectl"), ["kustomize", dir])).stdout);
    const printed = parse((await lull(["manifests", ...flags])).stdout);
    expect(built).toHaveLength(printed.length);
    expect(built).toEqual(expect.arrayContaining(printed));
    expect(["service.yaml", "mine.yaml"].map((file) => existsSync(join(dir, "tenancy", file)))).toEqual([false, true]);
  });

  it("changes nothing if it would replace a file of someone else's", async () => {
    const dir = scratchFolder();
    mkdirSync(join(dir, "sites"));
    writeFileSync(join(dir, "sites", "service.yaml"), "mine: true\n");

    expect(await write(dir)).toMatchObject({ code: 1, stderr: expect.stringContaining("lull did not write") });
    expect(existsSync(join(dir, "kustomization.yaml"))).toBe(false);
  });
});
