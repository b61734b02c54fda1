import { keyOf, keyText, type Obj } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { cachedProgram } from "../../../cli/dev/programs.ts";
import { objectsOf } from "../../../cli/manifests/install.ts";
import { installOptions } from "../../../cli/manifests/options.ts";
import { OVERLAYS } from "../../../cli/manifests/tree.ts";
import { packagePath } from "../../../cli/paths.ts";
import { parseObjects, toYaml } from "../../../cli/yaml.ts";
import { canonicalJson } from "../../../shared/util/values.ts";
import { lull, run } from "../../support/lull.ts";

const printed = async (...flags: string[]) =>
  parseObjects((await lull(["manifests", ...flags])).stdout, "lull manifests");
const byKey = (objects: Obj[]) =>
  new Map(objects.map((object) => [`${object.apiVersion} ${keyText(keyOf(object))}`, canonicalJson(object)]));

describe("lull manifests", () => {
  it("prints the same bytes whatever its environment holds", async () => {
    const { stdout } = await lull(["manifests"], { env: { LULL_SWEEP: "1m", LULL_LOG_LEVEL: "debug" } });
    expect(stdout).toBe(toYaml(objectsOf(installOptions())));
  });

  it("splits into the CRDs and the rest", async () => {
    const [crds, rest] = [await printed("--crds-only"), await printed("--no-crds")];
    expect(new Set(crds.map(({ kind }) => kind))).toEqual(new Set(["CustomResourceDefinition"]));
    expect([...crds, ...rest]).toEqual(await printed());
  });

  it("passes each flag on", async () => {
    const flags =
      "--image example/lull:1 --pull-secret a --pull-secret b --set LULL_SWEEP=5m --min-scale bundle-state=1 --broker existing:mine --tls cert-manager";
    const options = installOptions({
      image: "example/lull:1",
      pullSecrets: ["a", "b"],
      minScale: { "bundle-state": 1 },
      broker: "existing",
      settings: { LULL_SWEEP: "5m", LULL_BROKER: "mine", LULL_TLS: "cert-manager" },
    });
    expect(byKey(await printed(...flags.split(" ")))).toEqual(byKey(objectsOf(options)));
  });

  it.each([
    ["--broker rabbit", '"rabbit" is not memory, kafka or existing:NAME'],
    ["--broker existing:a'b", "is not a Broker's name"],
    ["--memory nope=1Gi", '--memory: "nope" is not one of'],
    ["--memory admission=512", '--memory: "512" is not a quantity of at least 128Mi'],
    ["--min-scale nope=1", '"nope" is not a function of this install'],
    ["--min-scale bundle-state=many", '--min-scale: "many" is not a whole number'],
    ["--set LULL_SWEEP", "--set takes KEY=VALUE"],
    ["--set LULL_IDLE_WINDOW=1s", 'LULL_IDLE_WINDOW: "1s" is not from 6s to 1h'],
    ["--pull-secret A/B", "is not a Secret's name"],
    ["--tls none", "Allowed choices are self, cert-manager"],
    ["--no-crds --crds-only", "cannot be used with"],
  ])("refuses %s", async (flags, cause) => {
    expect(await lull(["manifests", ...flags.split(" ")])).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(cause),
    });
  });
});

it.each([
  ["", {}] as const,
  ...Object.entries(OVERLAYS).map(([name, options]) => [`overlays/${name}`, options] as const),
])("kustomize builds knative/%s into what lull manifests prints", async (path, options) => {
  const { stdout, stderr } = await run(await cachedProgram("kustomize", "kustomize=5"), [
    "build",
    packagePath(`knative/${path}`),
  ]);

  expect(stderr).toBe("");
  expect(byKey(parseObjects(stdout, path))).toEqual(byKey(objectsOf(installOptions(options))));
});
