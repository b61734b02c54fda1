import { isDnsLabel, isDnsSubdomain } from "../kube/names.ts";
import { parseSelector } from "../kube/parse-selector.ts";
import { messageOf } from "../util/errors.ts";
import { quote } from "../util/text.ts";

/** One environment variable. `parse` throws what the text should have been. */
export interface Setting<V> {
  name: string;
  fallback: string;
  parse(text: string): V;
  /** A path inside the package or the project, which `lull dev` gives in place of the fallback. */
  devPath?: string;
}

export type Env = Record<string, string | undefined>;

/** The values of a function's settings. */
export class Settings {
  readonly #environment: Env;

  /** Parses `known` at once, so that a bad value stops the start and not some later pass. */
  constructor(environment: Env, known: Setting<unknown>[] = []) {
    this.#environment = environment;
    for (const setting of known) this.get(setting);
  }

  get<V>({ name, fallback, parse }: Setting<V>): V {
    const text = this.#environment[name]?.trim() || fallback;
    try {
      return parse(text);
    } catch (error) {
      throw new Error(`${name}: ${messageOf(error)}`);
    }
  }
}

/** Declares an environment variable that `lull manifests --set` takes. `parse` throws if the text is wrong. */
export function defineSetting<V>(name: string, fallback: string, parse: (text: string) => V): Setting<V> {
  return { name, fallback, parse };
}

/** Gives a parser that lets text through if it passes `test`. `expected` completes "is not …". */
export function textThat(test: (text: string) => boolean, expected: string): (text: string) => string {
  return (text) => {
    if (!test(text)) throw new Error(`${quote(text)} is not ${expected}`);
    return text;
  };
}

/** Gives a parser for a setting that is one of these words. */
export function oneOf(...choices: string[]): (text: string) => string {
  return textThat((text) => choices.includes(text), `one of ${choices.join(", ")}`);
}

/** Parses a setting that is `true` or `false`. */
export function parseBoolean(text: string): boolean {
  return oneOf("true", "false")(text) === "true";
}

/** Gives a parser for a setting that has items with commas between them. */
export function listOf<V>(parse: (text: string) => V): (text: string) => V[] {
  return (text) =>
    text
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean)
      .map(parse);
}

export function integerIn(least: number, most: number): (text: string) => number {
  const fits = (text: string): boolean => /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most;
  return (text) => Number(textThat(fits, `a whole number from ${least} to ${most}`)(text));
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Parses a time such as `15s` or `1m30s`, and gives milliseconds. */
export function parseDuration(text: string): number {
  textThat((each) => /^(\d{1,6}(ms|s|m|h))+$/.test(each), "a duration such as 15s or 10m")(text);
  return [...text.matchAll(/(\d+)([a-z]+)/g)].reduce(
    (sum, [, n, unit = ""]) => sum + Number(n) * (UNIT_MS[unit] ?? 0),
    0,
  );
}

/** Parses a setting that lists namespaces, with commas between them. */
export const namespaceList: (text: string) => string[] = listOf(textThat(isDnsLabel, "a namespace name"));

export const PORT = defineSetting("PORT", "8080", integerIn(0, 65535));
/** With none, Node listens on every address, of IPv4 and IPv6. */
export const HOST = defineSetting("HOST", "", String);
const optionalUrl = textThat((text) => text === "" || (/^https?:/.test(text) && URL.canParse(text)), "an HTTP URL");
export const SINK = defineSetting("K_SINK", "", optionalUrl);
export const OTLP_ENDPOINT = defineSetting("OTEL_EXPORTER_OTLP_ENDPOINT", "", optionalUrl);
export const REVISION = defineSetting("K_REVISION", "", String);
export const BROKER = defineSetting("LULL_BROKER", "lull", textThat(isDnsSubdomain, "a Broker's name"));
export const BROKER_TOKEN_FILE = defineSetting(
  "LULL_BROKER_TOKEN_FILE",
  "/var/run/secrets/lull.dev/broker/token",
  String,
);
export const SWEEP_MS = defineSetting("LULL_SWEEP", "10m", parseDuration);
export const CATCH_UP = defineSetting("LULL_CATCH_UP", "15s", parseDuration);
export const FILTER_DELAY = defineSetting("LULL_FILTER_DELAY", "1m", parseDuration);
export const FIGHT_RETRY = defineSetting("LULL_FIGHT_RETRY", "1m", parseDuration);
/** The setting for how long a restored root waits for the rest of its backup. */
export const RESTORE_WAIT = defineSetting("LULL_RESTORE_WAIT", "10m", parseDuration);
export const PASS_MIB = defineSetting("LULL_PASS_MIB", "32", integerIn(1, 65536));
export const ROOT_SELECTOR = defineSetting("LULL_ROOT_SELECTOR", "", parseSelector);
export const LOG_LEVEL = defineSetting("LULL_LOG_LEVEL", "info", oneOf("debug", "info", "warn", "error", "silent"));
export const REQUIRE_TOKEN = defineSetting("LULL_REQUIRE_TOKEN", "false", parseBoolean);
/** The setting of a function that can leave changes to Nodes to the sweep. `--no-node-events` turns it off. */
export const NODE_EVENTS = defineSetting("LULL_NODE_EVENTS", "true", parseBoolean);

/** What every function reads. */
export const RUNTIME_SETTINGS: Setting<unknown>[] = [
  PORT,
  HOST,
  SINK,
  OTLP_ENDPOINT,
  REVISION,
  BROKER,
  SWEEP_MS,
  CATCH_UP,
  FILTER_DELAY,
  FIGHT_RETRY,
  RESTORE_WAIT,
  PASS_MIB,
  ROOT_SELECTOR,
  LOG_LEVEL,
  REQUIRE_TOKEN,
];
