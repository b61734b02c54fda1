import type { FunctionDef } from "../../shared/api/define.ts";
import { type Feature, withFeatures } from "../../shared/api/features.ts";
import { PROJECT, VERSION } from "../../shared/api/install.ts";
import {
  BROKER,
  CATCH_UP,
  defineSetting,
  FILTER_DELAY,
  integerIn,
  LOG_LEVEL,
  listOf,
  NODE_EVENTS,
  OTLP_ENDPOINT,
  PASS_MIB,
  parseDuration,
  ROOT_SELECTOR,
  type Setting,
  Settings,
  SWEEP_MS,
  textThat,
} from "../../shared/api/settings.ts";
import { isCidr, isDnsLabel, isDnsSubdomain } from "../../shared/kube/names.ts";
import { parseQuantity } from "../../shared/kube/quantity.ts";
import { ADMISSION, CERT_LIFETIME, TLS } from "../../shared/server/admission/names.ts";
import { quote } from "../../shared/util/text.ts";
import { FUNCTIONS } from "../registry.ts";
import type { Environment } from "./environment.ts";
import type { ChartMount } from "./mounts.ts";

export interface InstallOptions {
  /** The functions, without the features that the settings turn off. */
  functions: FunctionDef[];
  image: string;
  pullSecrets: string[];
  chartMounts: ChartMount[];
  /** With `existing`, the install has no Broker of its own. */
  broker: "memory" | "kafka" | "existing";
  /** Pods that stay awake, by function. */
  minScale: Record<string, number>;
  /** Memory limits, by function or for the admission server. */
  memory: Record<string, string>;
  admission: boolean;
  /** The port at which the API server calls the admission Service. */
  admissionPort: number;
  /** False turns the setting off for the functions that declare it. */
  nodeEvents: boolean;
  monitoring: boolean;
  /** Whether lull's pods get Istio's sidecar. */
  mesh: boolean;
  /** Whether an EventPolicy guards the Broker. */
  oidc: boolean;
  /** True leaves the containers' root file system writable, so that tenancy needs no emptyDir. */
  writableRoot: boolean;
  environment: Environment;
  /** Settings by name, as text. */
  settings: Record<string, string>;
}

export const DEFAULT_IMAGE = `${PROJECT?.name ?? "lull"}:${VERSION}`;

const MIN_MEMORY_MIB = 128;

/** Gives 0 for a text that is no quantity. */
export function mebibytesIn(quantity: string): number {
  return Number((parseQuantity(quantity)?.nanos ?? 0n) / 1_000_000_000n) / 2 ** 20;
}

/** A cron schedule that fires at this interval. */
export function scheduleEvery(text: string): string {
  const seconds = parseDuration(text) / 1000;
  const fits = (count: number, most: number): boolean => Number.isInteger(count) && count >= 1 && count <= most;
  if (fits(seconds, 59)) return `*/${seconds} * * * * *`;
  if (fits(seconds / 60, 59)) return `*/${seconds / 60} * * * *`;
  if (fits(seconds / 3600, 24)) return `0 */${seconds / 3600} * * *`;
  throw new Error(`${quote(text)} is not 1 to 59 seconds, 1 to 59 minutes or 1 to 24 hours`);
}

export const SWEEP = defineSetting(SWEEP_MS.name, SWEEP_MS.fallback, (text) => ({
  schedule: scheduleEvery(text),
  seconds: parseDuration(text) / 1000,
}));
export const IDLE_WINDOW = defineSetting("LULL_IDLE_WINDOW", "10s", (text) => {
  const seconds = parseDuration(text) / 1000;
  if (!Number.isInteger(seconds) || seconds < 6 || seconds > 3600)
    throw new Error(`${quote(text)} is not from 6s to 1h, as Knative requires`);
  return `${seconds}s`;
});
export const MAX_SCALE = defineSetting("LULL_MAX_SCALE", "1", integerIn(1, 1000));
export const MONITORING_NAMESPACE = defineSetting(
  "LULL_MONITORING_NAMESPACE",
  "monitoring",
  textThat(isDnsLabel, "a namespace name"),
);
export const API_SERVER_CIDRS = defineSetting("LULL_API_SERVER_CIDRS", "", listOf(textThat(isCidr, "a CIDR")));

/** The settings that reach a function's container. */
export function settingsOf(fn: FunctionDef): Setting<unknown>[] {
  return [
    BROKER,
    CATCH_UP,
    FILTER_DELAY,
    LOG_LEVEL,
    OTLP_ENDPOINT,
    PASS_MIB,
    ROOT_SELECTOR,
    SWEEP_MS,
    ...(fn.settings ?? []),
  ];
}

/** The settings that an install of these functions takes. */
export function installSettings(functions: FunctionDef[]): Setting<unknown>[] {
  const own = [SWEEP, IDLE_WINDOW, MAX_SCALE, MONITORING_NAMESPACE, API_SERVER_CIDRS, CERT_LIFETIME, TLS];
  return [...own, ...functions.flatMap(settingsOf)];
}

export function settingIn<V>({ settings }: InstallOptions, setting: Setting<V>): V {
  return new Settings(settings).get(setting);
}

/** Fills in the defaults, and refuses a setting that is unknown or that a function would refuse at its start. */
export function installOptions(given: Partial<InstallOptions> = {}): InstallOptions {
  const options: InstallOptions = {
    functions: FUNCTIONS,
    image: DEFAULT_IMAGE,
    pullSecrets: [],
    chartMounts: [],
    broker: "memory",
    minScale: {},
    memory: {},
    admission: true,
    admissionPort: 443,
    nodeEvents: true,
    monitoring: false,
    mesh: false,
    oidc: false,
    writableRoot: false,
    environment: { variables: {}, secrets: [] },
    settings: {},
    ...given,
  };
  if (!/^\S+$/.test(options.image)) throw new Error(`${quote(options.image)} is not an image reference`);
  const badSecret = options.pullSecrets.find((name) => !isDnsSubdomain(name));
  if (badSecret !== undefined) throw new Error(`${quote(badSecret)} is not a Secret's name`);
  const stranger = Object.keys(options.minScale).find((name) => !options.functions.some((fn) => fn.name === name));
  if (stranger) throw new Error(`--min-scale: ${quote(stranger)} is not a function of this install`);
  const containers = [...options.functions.map(({ name }) => name), ADMISSION];
  for (const [name, limit] of Object.entries(options.memory)) {
    if (!containers.includes(name)) throw new Error(`--memory: ${quote(name)} is not one of ${containers.join(", ")}`);
    if (mebibytesIn(limit) < MIN_MEMORY_MIB)
      throw new Error(`--memory: ${quote(limit)} is not a quantity of at least ${MIN_MEMORY_MIB}Mi`);
  }
  const known = installSettings(options.functions);
  const names = new Set(known.map(({ name }) => name));
  const unknown = Object.keys(options.settings).find((name) => !names.has(name));
  if (unknown) throw new Error(`there is no setting ${quote(unknown)}: choose from ${[...names].sort().join(", ")}`);
  for (const setting of known) settingIn(options, setting);
  const deaf = !options.nodeEvents && names.has(NODE_EVENTS.name);
  const settings = { ...options.settings, ...(deaf && { [NODE_EVENTS.name]: "false" }) };
  return { ...options, settings, functions: options.functions.map((fn) => withFeatures(fn, new Settings(settings))) };
}

/** Lists the features that `--without` takes. */
export function featureNames(): string[] {
  return FUNCTIONS.flatMap(({ features = [] }) => features.flatMap(({ name }) => name ?? [])).sort();
}

/** Gives the settings that turn off the features in `--without a,b`. */
export function settingsWithout(list: string | undefined, functions: FunctionDef[]): Record<string, string> {
  const settings = (list?.split(",") ?? []).flatMap((text) => {
    const isNamed = ({ name }: Feature): boolean => name === text.trim();
    if (!featureNames().includes(text.trim()))
      throw new Error(`--without: there is no feature ${quote(text)}: choose from ${featureNames().join(", ")}`);
    return functions.flatMap(({ features = [] }) => features.filter(isNamed));
  });
  return Object.fromEntries(settings.map(({ setting }) => [setting.name, "false"]));
}
