import { randomUUID } from "node:crypto";
import { Forbidden, type ObserveContext, type Result, util } from "lull";
import { type Obj, sameKind } from "lull/kinds";
import { findLastRevision, importRevision } from "../adoption/import.ts";
import { applierOf, type Controller } from "../api.ts";
import { applierGroups } from "../applier.ts";
import type { Allowance } from "../budget.ts";
import { ReleaseError } from "../failure.ts";
import type { ObservedCrd } from "../release/crds.ts";
import { checkNotEmptied, checkSize, nextRevision, type ReleaseRecord, type StoredRecord } from "../release/record.ts";
import { type Render, renderOf } from "../release/render.ts";
import { isDenial, missingRights } from "../release/rights.ts";
import { withoutValues } from "../release/secrets.ts";
import { type Release, settingsOf } from "../spec.ts";
import { holdsNothing, operatorsRender } from "../takeover/render.ts";
import type { Chart } from "./charts.ts";
import { dueCrds } from "./crds.ts";
import { asReleaseError, asSourceError, KindNotServed } from "./errors.ts";
import { isHelm2Chart, withoutOperatorNamespace } from "./helm2.ts";
import { Inputs } from "./inputs.ts";
import { itemsOf } from "./items.ts";
import { manifestsIn } from "./manifests.ts";
import { HelmError, OutOfTime } from "./run.ts";
import { type ChartSource, sourceOf } from "./sources.ts";
import { type Templating, template } from "./template.ts";
import { inTurn } from "./turns.ts";
import { mergeTexts, readValues, type ValuesText } from "./values.ts";

/** What a release's chart and values ask for. Only a dry run renders while some `crds` are still to be written. */
export type Revision =
  | { is: "unchanged" }
  /** A new revision has to wait until the objects are no longer Helm's, or it could remove none of their fields. */
  | { is: "adopting" }
  | { is: "needsCrds"; crds: ObservedCrd[] }
  | { is: "rendered"; next: ReleaseRecord; crds?: ObservedCrd[] };

/** How a release's chart and values compare with its record. */
export interface Comparison {
  isOutdated: boolean;
  /** A hash of the chart and values, which the status may show. A release with no record has none. */
  target?: string;
}

/** What is known of a release before its chart is checked. */
export interface ReleaseSoFar {
  release: Release;
  record?: ReleaseRecord;
  /** This pass's writes for the release. */
  results: Result[];
  allowance: Allowance;
  /** Whether an object cannot be applied as the record has it. A new revision may mend that. */
  isStuck?: boolean;
  hasNewNamespace?: boolean;
}

interface Draft extends ReleaseSoFar {
  source: ChartSource;
  texts: ValuesText[];
  digest: string;
  /** It is set if a Secret gives values. */
  salt?: string;
  /** Helm's last revision of the release, unless the record is already a copy of it. */
  last?: Obj;
}

/** What a release's chart and values show before helm runs. */
interface Reading {
  inputs: Omit<Draft, keyof ReleaseSoFar>;
  unsalted: string;
  isOutdated: boolean;
  /** Whether a new revision has to wait until the objects are no longer Helm's. */
  isAdopting: boolean;
}

/**
 * Renders a Controller's releases in one round. Make it after reading their records: a ConfigMap that was read before a
 * record could undo another replica's upgrade. Other charts, and failed renders, are remembered for the whole pass.
 */
export class Renderer {
  readonly #inputs: Inputs;

  constructor(
    private readonly root: Controller,
    private readonly ctx: ObserveContext,
    private readonly isDryRun = false,
  ) {
    this.#inputs = new Inputs(root, ctx.read);
  }

  /** It runs no helm, and throws as `revise` does. */
  async compare(
    release: Release,
    stored: StoredRecord | undefined,
    isStuck = false,
  ): Promise<Comparison & Pick<Reading, "isAdopting">> {
    const { unsalted, isOutdated, isAdopting } = await this.#read(release, stored?.record, isStuck);
    // Only those who may read the record know its uid, so this too is of no use for guessing a Secret's values.
    const target = stored && util.sha256(`${stored.secret.metadata.uid} ${unsalted}`).slice(0, 12);
    return { isOutdated, isAdopting, target };
  }

  async #read(release: Release, record: ReleaseRecord | undefined, isStuck = false): Promise<Reading> {
    const source = await sourceOf(release, this.#inputs, this.ctx);
    const texts = await readValues(release.spec.valuesFrom ?? [], this.#inputs);
    const unsalted = digestOf(release, source, texts);
    // Only the record has the salt, so a digest is of no use for guessing a Secret's values.
    const salt = texts.some(({ kind }) => kind === "Secret")
      ? (record?.render.secrets?.salt ?? randomUUID())
      : undefined;
    const digest = salt ? util.sha256(salt + unsalted) : unsalted;
    const found = await findLastRevision(this.root, release, record, this.ctx);
    const { fromHelm, started } = record ?? {};
    const isCopy = fromHelm !== undefined && (found ? found.metadata.uid === fromHelm.uid : started);
    const isCurrent = isCopy ? !(started && fromHelm.differs) : !found && !fromHelm;
    return {
      inputs: { source, texts, digest, salt, last: isCopy && started ? undefined : found },
      unsalted,
      isOutdated: !isCurrent || digest !== record?.digest,
      isAdopting: Boolean(isCopy && started && !isStuck),
    };
  }

  /** It throws a ReleaseError, Forbidden or OutOfTime. */
  async revise(known: ReleaseSoFar): Promise<Revision> {
    const { release, record, isStuck } = known;
    const { inputs, unsalted, isOutdated, isAdopting } = await this.#read(release, record, isStuck);
    if (isAdopting) return { is: "adopting" };
    if (!isOutdated) return { is: "unchanged" };

    const failures = this.ctx.once("failed renders", () => new Map<string, ReleaseError>());
    const attempt = `${release.namespace}/${release.label}/${unsalted}`;
    if (failures.has(attempt)) throw failures.get(attempt);
    try {
      return await inTurn(this.root.metadata.namespace, this.ctx.deadline, (signal) => {
        if (known.allowance.isSpent() && !this.isDryRun) throw new OutOfTime();
        return this.#revise({ ...known, ...inputs }, signal);
      });
    } catch (error) {
      if (error instanceof ReleaseError) failures.set(attempt, error);
      throw error;
    }
  }

  async #revise(draft: Draft, signal: AbortSignal): Promise<Revision> {
    const { root, ctx } = this;
    const { release, record, digest, salt, last } = draft;
    const { values, secrets } = await mergeTexts(draft.texts, release.spec.values ?? {}, signal).catch(asSourceError);
    const chart = await draft.source.fetch(signal).catch(asSourceError);
    const { revision, operation } = nextRevision(root, record, { digest, render: renderOf([]) });
    const isUpgrade = operation === "upgrade";
    const helm2 = record?.started && record.helm2 && isHelm2Chart(chart) ? "operator" : undefined;
    const templating: Templating = { release, chart, values, revision, isUpgrade, helm2, ...this.#access() };

    let crds: ObservedCrd[] = [];
    try {
      const renderWith = async (more?: Partial<Templating>): Promise<Render> => ({
        ...(await this.#render({ ...templating, ...more }, signal)),
        ...(salt && { secrets: { salt, values: secrets } }),
      });
      const renderAs = (helms: number) => renderWith({ revision: helms, isUpgrade: helms > 1 });
      const importing = last && { root, release, record, last, chart, values, digest, renderAs };
      const imported = importing && (await importRevision(importing, ctx, signal));
      if (imported) {
        checkSize(imported, draft.allowance);
        return { is: "rendered", next: imported };
      }
      if (digest === record?.digest && !record.fromHelm) return { is: "unchanged" };

      crds = await dueCrds(templating, { root, ctx, written: (crd) => isWritten(crd, draft.results) }, signal);
      if (crds.length > 0 && !this.isDryRun) return { is: "needsCrds", crds };
      const asOperator = (each: Chart): Promise<Render> => renderWith({ chart: each, helm2: "operator" });
      const mayTakeOver = holdsNothing(record) && !draft.hasNewNamespace && isHelm2Chart(chart);
      const operators = mayTakeOver && (await operatorsRender(chart, asOperator, ctx.read.as(applierOf(root))));
      const next = operators
        ? { ...nextRevision(root, record && unstarted(record), { digest, render: operators }), helm2: true }
        : nextRevision(root, record, { digest, render: await renderWith() });
      checkNotEmptied(record, next);
      checkSize(next, draft.allowance);
      return { is: "rendered", next, crds };
    } catch (error) {
      const failure = await asReleaseError(error, templating, signal);
      if (failure instanceof KindNotServed && crds.length > 0) return { is: "needsCrds", crds };
      throw withoutValues(await this.#withMissingRights(failure, templating, signal), secrets);
    }
  }

  /** Helm stops at the first object that it may not read. It reads none for an upgrade, or without the cluster. */
  async #withMissingRights(error: unknown, templating: Templating, signal: AbortSignal): Promise<unknown> {
    if (!(error instanceof ReleaseError || error instanceof Forbidden) || !isDenial(error.message)) return error;
    const renderWith = (more: Partial<Templating>): Promise<Render | undefined> =>
      this.#render({ ...templating, ...more }, signal).catch((each: unknown) => {
        if (each instanceof HelmError || each instanceof ReleaseError) return undefined;
        throw each;
      });
    const render = (await renderWith({ isUpgrade: true })) ?? (await renderWith({ isOffline: true }));
    const refs = render ? [...render.objects, ...render.hooks] : [];
    const missing = await missingRights(refs, templating.release.namespace, this.root, this.ctx);
    return missing ? new ReleaseError("Forbidden", `${missing}. ${error.message}`) : error;
  }

  async #render(templating: Templating, signal: AbortSignal): Promise<Render> {
    const { release, chart } = templating;
    const { documents, probed } = await template(templating, signal);
    const manifests = await manifestsIn(documents, signal);
    const placed = templating.helm2 === "operator" ? withoutOperatorNamespace(manifests, release) : manifests;
    const { items, warnings } = await itemsOf(placed, release, this.root, this.ctx);
    const skipped = (release.spec.crds ?? "Skip") === "Skip" ? probed.crds.map(({ path }) => path) : [];
    const ofCrds =
      skipped.length > 0 ? [`crds is Skip, so these are not installed: ${util.summarize(skipped, ", ")}`] : [];
    return {
      ...renderOf(items),
      namespace: release.namespace,
      chartVersion: chart.version ?? probed.version,
      warnings: [...ofCrds, ...warnings, ...chart.warnings],
    };
  }

  #access(): Pick<Templating, "as" | "groups" | "cluster"> {
    return { as: applierOf(this.root), groups: applierGroups(this.ctx.settings), cluster: this.ctx.cluster() };
  }
}

function unstarted(record: ReleaseRecord): ReleaseRecord {
  return { ...record, started: false, installed: false };
}

/** A field that is unused adds nothing, so that a release keeps the digest that an earlier lull gave it. */
function digestOf(release: Release, source: ChartSource, texts: ValuesText[]): string {
  const { values = {}, crds = "Skip", namespacePolicy = "Override" } = release.spec;
  const further = [
    ...(crds === "Skip" ? [] : [{ crds }]),
    ...(namespacePolicy === "Override" ? [] : [{ namespacePolicy }]),
    ...texts.map(({ kind, targetPath, text }) => ({ kind, targetPath, text })),
  ];
  return util.sha256(util.canonicalJson([source.digest, values, settingsOf(release), ...further]));
}

/** Two releases may bring different versions of a CRD. Each writes its own once in a pass, so they cannot fight. */
function isWritten({ item }: ObservedCrd, results: Result[]): boolean {
  return results.some(
    ({ outcome, write }) => outcome === "done" && sameKind(write.kind, item.kind) && write.at.name === item.name,
  );
}
