import { Command, Option } from "commander";
import { BROKER, integerIn } from "../../shared/api/settings.ts";
import { CustomResourceDefinition } from "../../shared/kube/kinds.ts";
import { TLS } from "../../shared/server/admission/names.ts";
import { quote } from "../../shared/util/text.ts";
import { mistakesIn } from "../manifests/environment.ts";
import { installOf } from "../manifests/install.ts";
import { mistakesInMounts } from "../manifests/mounts.ts";
import {
  DEFAULT_IMAGE,
  type InstallOptions,
  installOptions,
  installSettings,
  settingsWithout,
} from "../manifests/options.ts";
import { writeInstall } from "../manifests/output-dir.ts";
import { FUNCTIONS, functionsIn } from "../registry.ts";
import { toYaml } from "../yaml.ts";
import { flagValue, repeated } from "./flags.ts";

interface Flags {
  functions?: string;
  without?: string;
  image: string;
  set?: string[];
  env?: string[];
  envFromSecret?: string[];
  caBundle?: string;
  mesh?: string;
  oidc: boolean;
  writableRoot: boolean;
  outputDir?: string;
  minScale?: string[];
  memory?: string[];
  pullSecret?: string[];
  mountChart?: string[];
  broker: string;
  tls?: string;
  admission: boolean;
  nodeEvents: boolean;
  monitoring: boolean;
  crds: boolean;
  crdsOnly?: boolean;
}

export function manifestsCommand(): Command {
  const tls = new Option("--tls <issuer>", "who issues the admission server's certificate (default: self)");
  return new Command("manifests")
    .description("print the whole install as YAML, for kubectl apply -f -")
    .option("--functions <a,b>", "install only these functions")
    .option("--without <a,b>", "leave out these features, with their rights, watches and webhooks")
    .option("--image <ref>", "the image to run", DEFAULT_IMAGE)
    .option(
      "--pull-secret <name>",
      "a Secret in the install's namespace to pull the image with; may be repeated",
      repeated,
    )
    .option("--set <KEY=VALUE>", "a setting; may be repeated", repeated)
    .option("--env <KEY=VALUE>", "a variable for lull's containers, such as HTTPS_PROXY; may be repeated", repeated)
    .option(
      "--env-from-secret <name>",
      "a Secret in the install's namespace whose keys are such variables; may be repeated",
      repeated,
    )
    .option(
      "--ca-bundle <CONFIGMAP[:KEY]>",
      "trust the CAs in a ConfigMap in the install's namespace (default key: ca.crt)",
    )
    .option("--min-scale <FUNCTION=N>", "keep a function awake with N pods; may be repeated", repeated)
    .option("--memory <FUNCTION=LIMIT>", "the memory limit of a function, or of admission; may be repeated", repeated)
    .option(
      "--mount-chart <NAME=CONFIGMAP>",
      "mount a ConfigMap in the install's namespace as one of tenancy's charts, or with NAME/templates as a folder of it; may be repeated",
      repeated,
    )
    .option("--writable-root", "let the containers write to their root file system, and mount no emptyDir", false)
    .option(
      "--broker <kind>",
      "memory, kafka, or existing:NAME for a Broker of yours in the install's namespace",
      "memory",
    )
    .option("--oidc", "let only lull send to its Broker; needs Eventing's authentication-oidc", false)
    .addOption(new Option("--mesh <name>", "give lull's pods the mesh's sidecar").choices(["istio"]))
    .addOption(tls.choices(["self", "cert-manager"]))
    .option("--no-admission", "leave out the admission server and its webhooks")
    .option("--no-node-events", "let a function that can leave changes to Nodes to the sweep sleep through them")
    .option("--monitoring", "add a kube-state-metrics configuration, alerts and a Grafana dashboard", false)
    .option("--no-crds", "leave out the CRDs")
    .addOption(new Option("--crds-only", "print only the CRDs").conflicts("crds"))
    .option("--output-dir <dir>", "write the install as a kustomization in this folder, and list its files")
    .action(({ crds, crdsOnly, outputDir, ...flags }: Flags) => {
      const parts = installOf(optionsFrom(flags)).filter(({ objects }) =>
        objects.every(({ kind }) => kind === CustomResourceDefinition.kind) ? crds : !crdsOnly,
      );
      if (outputDir === undefined) process.stdout.write(toYaml(parts.flatMap(({ objects }) => objects)));
      else console.log(writeInstall(outputDir, parts).join("\n"));
    });
}

function optionsFrom(given: Omit<Flags, "crds">): InstallOptions {
  const {
    functions: names,
    without,
    set,
    minScale,
    memory,
    pullSecret = [],
    mountChart,
    broker,
    tls,
    env,
    envFromSecret = [],
    caBundle,
    mesh,
    ...flags
  } = given;
  const existing = /^existing:(.+)$/.exec(broker)?.[1];
  const kind = existing ? "existing" : (["memory", "kafka"] as const).find((each) => each === broker);
  if (!kind) throw new Error(`--broker: ${quote(broker)} is not memory, kafka or existing:NAME`);
  const scales = pairsOf("--min-scale", "FUNCTION=N", minScale).map(([name, count]) => [
    name,
    flagValue("--min-scale", count, integerIn(0, 1000)),
  ]);
  const functions = functionsIn(names);
  const mounts = pairsOf("--mount-chart", "NAME=CONFIGMAP", mountChart);
  const pairs = pairsOf("--env", "KEY=VALUE", env);
  const [, configMap, key = "ca.crt"] = /^([^:]*)(?::(.*))?$/s.exec(caBundle ?? "") ?? [];
  const environment = {
    variables: Object.fromEntries(pairs.filter(([name]) => !isSetting(name))),
    secrets: envFromSecret,
    caBundle: caBundle === undefined ? undefined : { configMap: configMap ?? "", key },
  };
  const [wrong] = mistakesIn(environment);
  if (wrong) throw new Error(wrong);
  const options = installOptions({
    ...flags,
    environment,
    mesh: mesh !== undefined,
    functions,
    broker: kind,
    minScale: Object.fromEntries(scales),
    memory: Object.fromEntries(pairsOf("--memory", "FUNCTION=LIMIT", memory)),
    pullSecrets: pullSecret,
    chartMounts: mounts.map(([folder, configMap]) => ({ folder, configMap })),
    settings: {
      ...Object.fromEntries(pairs.filter(([name]) => isSetting(name))),
      ...Object.fromEntries(pairsOf("--set", "KEY=VALUE", set)),
      ...settingsWithout(without, functions),
      ...(existing && { [BROKER.name]: existing }),
      ...(tls && { [TLS.name]: tls }),
    },
  });
  const [mistake] = mistakesInMounts(options);
  if (mistake) throw new Error(`--mount-chart: ${mistake}`);
  return options;
}

/** `--env` takes a setting as `--set` does, since RBAC and the other manifests may depend on it. */
function isSetting(name: string): boolean {
  return name.startsWith("LULL_") || installSettings(FUNCTIONS).some((setting) => setting.name === name);
}

function pairsOf(flag: string, form: string, texts: string[] = []): [string, string][] {
  return texts.map((text) => {
    const at = text.indexOf("=");
    if (at < 1) throw new Error(`${flag} takes ${form}`);
    return [text.slice(0, at), text.slice(at + 1)];
  });
}
