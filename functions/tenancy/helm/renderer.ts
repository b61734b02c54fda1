import {
  ConfigMap,
  canonicalJson,
  loadYaml,
  type Manifest,
  messageOf,
  type ObserveContext,
  quote,
  sha256,
} from "../../../shared/index.ts";
import { applierOf, type Controller } from "../api.ts";
import { ChartMissing, ReleaseError } from "../failure.ts";
import { checkNotEmptied, checkSize, nextRevision, type ReleaseRecord } from "../release/record.ts";
import { itemOf, type Render, type Rendered, renderOf } from "../release/render.ts";
import { type Release, settingsOf } from "../spec.ts";
import { CHART_HOME, type Chart, configMapChart, directoryChart, type LocalChart, pullChart } from "./charts.ts";
import { HelmError, OverLimit } from "./run.ts";
import { blamesApiServer, load, template } from "./template.ts";

/** A chart's digest is known before the chart is fetched, so an unchanged release needs no pull. */
interface ChartSource {
  digest: string;
  fetch(): Promise<Chart>;
}

/**
 * Renders a Controller's releases in one round. Make it after reading their records: a ConfigMap that was read before a
 * record could undo another replica's upgrade. Other charts, and failed renders, are remembered for the whole pass.
 */
export class Renderer {
  readonly #configMaps = new Map<string, Promise<LocalChart>>();

  constructor(
    private readonly root: Controller,
    private readonly ctx: ObserveContext,
  ) {}

  /** Gives the next revision, unless `record` is up to date. It throws a ReleaseError, Forbidden or OutOfTime. */
  async revise(release: Release, record?: ReleaseRecord): Promise<ReleaseRecord | undefined> {
    const source = await this.#sourceOf(release);
    const digest = sha256(canonicalJson([source.digest, release.spec.values ?? {}, settingsOf(release)]));
    if (digest === record?.digest) return undefined;

    const failures = this.ctx.once("failed renders", () => new Map<string, ReleaseError>());
    const attempt = `${release.namespace}/${release.label}/${digest}`;
    if (failures.has(attempt)) throw failures.get(attempt);
    try {
      const output = await this.#template(release, source, record?.installed ?? false);
      const next = nextRevision(this.root, record, { digest, render: await this.#parse(output, release.namespace) });
      checkNotEmptied(record, next);
      checkSize(next);
      return next;
    } catch (error) {
      if (error instanceof ReleaseError) failures.set(attempt, error);
      throw error;
    }
  }

  async #sourceOf({ chartName, spec: { source: { configMap, repository } = {} } }: Release): Promise<ChartSource> {
    const { once, settings, deadline } = this.ctx;
    if (repository) {
      const digest = JSON.stringify([repository.url, chartName, repository.version]);
      const pull = () => pullChart(repository.url, chartName, repository.version, deadline).catch(throwAsPullError);
      return { digest, fetch: () => once(`pull ${digest}`, pull) };
    }
    const chart = await (configMap
      ? (this.#configMaps.get(configMap.name) ?? this.#readConfigMap(configMap.name))
      : once(`directory ${chartName}`, () => directoryChart(settings.get(CHART_HOME), chartName)));
    return { digest: chart.digest, fetch: async () => chart };
  }

  #readConfigMap(name: string): Promise<LocalChart> {
    const { namespace } = this.root.metadata;
    const applier = this.ctx.read.as(applierOf(this.root));
    const chart = applier.get(ConfigMap, { namespace, name }).then((found) => {
      if (!found) throw new ChartMissing(`there is no ConfigMap ${quote(name)} in ${namespace}`);
      return configMapChart(found);
    });
    this.#configMaps.set(name, chart);
    return chart;
  }

  async #template(release: Release, source: ChartSource, isUpgrade: boolean): Promise<string> {
    const { once, deadline, cluster } = this.ctx;
    const [chart, as] = [await source.fetch(), applierOf(this.root)];
    try {
      return await template({ release, chart, isUpgrade, as, cluster: cluster() }, deadline);
    } catch (error) {
      if (!(error instanceof HelmError) || blamesApiServer(error.message)) throw error;
      if (error.message.includes(`User "${as}" cannot`)) throw new ReleaseError("Forbidden", error.message);
      // Helm's message does not tell a broken archive from a broken template. A load does, so it may start late.
      const late = { ...deadline, startBy: deadline.endBy };
      if (!(error instanceof OverLimit))
        await once(`load ${source.digest}`, () => load(chart, late).catch(throwAsSourceError));
      throw new ReleaseError("RenderFailed", error.message);
    }
  }

  async #parse(output: string, namespace: string): Promise<Render> {
    const applier = this.ctx.read.as(applierOf(this.root));
    const items: Rendered[] = [];
    for (const body of await manifestsIn(output)) {
      const name = `${body.apiVersion} ${body.kind}`;
      const kind = await this.ctx.once(`discover ${name}`, () => applier.discover(body.apiVersion, body.kind));
      if (!kind) throw new ReleaseError("RenderFailed", `the cluster does not serve ${name}`);
      items.push(itemOf(kind, body, namespace));
    }
    return renderOf(items);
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

function throwAsPullError(error: unknown): never {
  if (error instanceof HelmError && /\bnot found\b/i.test(error.message)) throw new ChartMissing(error.message);
  return throwAsSourceError(error);
}

function throwAsSourceError(error: unknown): never {
  throw error instanceof HelmError ? new ReleaseError("SourceError", error.message) : error;
}
