import {
  ConfigMap,
  canonicalJson,
  type Kind,
  loadYaml,
  type Manifest,
  messageOf,
  quote,
  type Reader,
  sha256,
} from "../../../shared/index.ts";
import { applierOf, type Controller } from "../api.ts";
import { ReleaseError } from "../failure.ts";
import { checkNotEmptied, checkSize, nextRevision, type ReleaseRecord } from "../release/record.ts";
import { type Item, itemOf, renderOf } from "../release/render.ts";
import type { Release } from "../spec.ts";
import { CHART_HOME, type Chart, configMapChart, directoryChart, type LocalChart, pullChart } from "./charts.ts";
import { type Budget, HelmError, OverLimit } from "./run.ts";
import { blamesApiServer, load, template } from "./template.ts";

/** A pass begins no namespace and no helm after this. */
const STARTING_MS = 10_000;
/** Leaves time to store the other renders of the round, since no write begins after 20 s. */
const HELM_ENDS_MS = 18_000;

/** Renders a Controller's releases during one pass, in which each chart is fetched once and no failure is tried again. */
export class Renderer {
  readonly #applier: string;
  readonly #namespace: string | undefined;
  readonly #read: Reader;
  readonly #budget: Budget;
  readonly #configMaps = new Map<string, Promise<LocalChart>>();
  readonly #directories = new Map<string, Promise<LocalChart>>();
  readonly #pulls = new Map<string, Promise<Chart>>();
  readonly #kinds = new Map<string, Promise<Kind | undefined>>();
  readonly #loads = new Map<Chart, Promise<void>>();
  readonly #failures = new Map<string, ReleaseError>();

  constructor(root: Controller, read: Reader, began: Date) {
    this.#applier = applierOf(root);
    this.#namespace = root.metadata.namespace;
    this.#read = read.as(this.#applier);
    this.#budget = { startBy: began.getTime() + STARTING_MS, endBy: began.getTime() + HELM_ENDS_MS };
  }

  get hasTime(): boolean {
    return Date.now() < this.#budget.startBy;
  }

  /** Call it after reading records. A chart that is older than a record could undo another replica's upgrade. */
  forgetConfigMaps(): void {
    this.#configMaps.clear();
  }

  /** The next revision, unless `record` has this very chart and values. Throws a ReleaseError, Forbidden or OutOfTime. */
  async revise(root: Controller, release: Release, record?: ReleaseRecord): Promise<ReleaseRecord | undefined> {
    const source = await this.#sourceOf(release);
    const digest = sha256(canonicalJson([source.digest, release.values ?? {}, release.settings]));
    if (digest === record?.digest) return undefined;

    const attempt = `${release.namespace}/${release.label}/${digest}`;
    const failure = this.#failures.get(attempt);
    if (failure) throw failure;
    try {
      const output = await this.#template(release, await source.fetch(), record?.installed ?? false);
      const next = nextRevision(root, record, {
        digest,
        render: renderOf(await this.#itemsIn(output, release.namespace)),
      });
      checkNotEmptied(record, next);
      checkSize(next);
      return next;
    } catch (error) {
      if (error instanceof ReleaseError) this.#failures.set(attempt, error);
      throw error;
    }
  }

  async #sourceOf({ chartName, source = {} }: Release): Promise<{ digest: string; fetch(): Promise<Chart> }> {
    const { configMap, repository } = source;
    if (repository) {
      const digest = JSON.stringify([repository.url, chartName, repository.version]);
      const pull = (): Promise<Chart> =>
        pullChart(repository.url, chartName, repository.version, this.#budget).catch(throwAsSourceError);
      return { digest, fetch: () => once(this.#pulls, digest, pull) };
    }
    const chart = await (configMap
      ? once(this.#configMaps, configMap.name, () => this.#readConfigMap(configMap.name))
      : once(this.#directories, chartName, () => directoryChart(this.#read.setting(CHART_HOME), chartName)));
    return { digest: chart.digest, fetch: async () => chart };
  }

  async #readConfigMap(name: string): Promise<LocalChart> {
    const found = await this.#read.get(ConfigMap, { namespace: this.#namespace, name });
    if (!found) throw new ReleaseError("SourceError", `there is no ConfigMap ${quote(name)} in ${this.#namespace}`);
    return configMapChart(found);
  }

  async #template(release: Release, chart: Chart, isUpgrade: boolean): Promise<string> {
    try {
      return await template(
        { release, chart, isUpgrade, as: this.#applier, cluster: this.#read.cluster() },
        this.#budget,
      );
    } catch (error) {
      if (!(error instanceof HelmError) || blamesApiServer(error.message)) throw error;
      if (error.message.includes(`User "${this.#applier}" cannot`)) throw new ReleaseError("Forbidden", error.message);
      // Helm's words do not tell a broken archive from a broken template. The answer is owed, however late it is.
      const late = { ...this.#budget, startBy: this.#budget.endBy };
      if (!(error instanceof OverLimit))
        await once(this.#loads, chart, () => load(chart, late).catch(throwAsSourceError));
      throw new ReleaseError("RenderFailed", error.message);
    }
  }

  async #itemsIn(output: string, namespace: string): Promise<Item[]> {
    const items: Item[] = [];
    for (const body of await manifestsIn(output)) {
      const name = `${body.apiVersion} ${body.kind}`;
      const kind = await once(this.#kinds, name, () => this.#read.discover(body.apiVersion, body.kind));
      if (!kind) throw new ReleaseError("RenderFailed", `the cluster does not serve ${name}`);
      items.push(itemOf(kind, body, namespace));
    }
    return items;
  }
}

async function manifestsIn(output: string): Promise<Manifest[]> {
  const { parseObjects } = await loadYaml();
  try {
    // Helm lets the last of two equal keys win, and charts rely on it.
    return parseObjects(output, "the render", { uniqueKeys: false });
  } catch (error) {
    throw new ReleaseError("RenderFailed", messageOf(error));
  }
}

function throwAsSourceError(error: unknown): never {
  throw error instanceof HelmError ? new ReleaseError("SourceError", error.message) : error;
}

function once<K, V>(made: Map<K, V>, key: K, make: () => V): V {
  const value = made.get(key) ?? make();
  made.set(key, value);
  return value;
}
