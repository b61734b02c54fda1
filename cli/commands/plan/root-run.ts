import { isSingleton } from "../../../shared/api/crd.ts";
import type { Preview } from "../../../shared/api/plan.ts";
import type { Root } from "../../../shared/api/root.ts";
import { type EventSpec, type Result, setStatus, type Write } from "../../../shared/api/writes.ts";
import { type Condition, conditionOf } from "../../../shared/kube/conditions.ts";
import { type Key, keyText, type Obj } from "../../../shared/kube/objects.ts";
import { type Client, roundContextOf } from "../../../shared/reconcile/client.ts";
import type { Streaks } from "../../../shared/reconcile/fights.ts";
import { Pass } from "../../../shared/reconcile/loop.ts";
import { planFirstRound, type RoundContext } from "../../../shared/reconcile/round.ts";
import { getRoot, type Stage, stageOf } from "../../../shared/reconcile/stage.ts";
import { messageOf } from "../../../shared/util/errors.ts";
import { sameJson, uniqueBy } from "../../../shared/util/values.ts";
import type { Target } from "../cluster/target.ts";
import { diffOf, type PlannedWrite } from "./diff.ts";
import type { Store } from "./store.ts";
import { viewOf } from "./view.ts";

export interface RootPlan {
  root: string;
  function: string;
  state: Exclude<Stage["is"], "delegated"> | "gone" | "failed";
  /** The writes, in the order of the passes. */
  writes: PlannedWrite[];
  /** What Ready would say at the end. */
  ready?: Pick<Condition, "status" | "reason" | "message">;
  events: Omit<EventSpec, "on">[];
  wakeAt?: Date;
  warnings: string[];
  error?: string;
}

/** What is to follow a root's turn in a plan. */
export type Next = { is: "rest" | "again" | "preview" } | { is: "delegate"; to: Key };

export function idlePlan(root: string, functionName: string): RootPlan {
  return { root, function: functionName, state: "gone", writes: [], events: [], warnings: [] };
}

/** Runs one root's real passes against a plan's store, and keeps what they write. */
export class RootRun {
  readonly target: Target;
  readonly plan: RootPlan;
  /** The writes that the root's preview describes. They are not in the store, since their content is not known. */
  previewed: PlannedWrite[] = [];
  /** The plan's time of the root's last write. */
  wroteAt: Date | undefined;
  readonly #client: Client;
  readonly #store: Store;
  readonly #streaks: Streaks = new Map();
  #rounds = 0;

  /** `client` reads the cluster itself. */
  constructor(target: Target, client: Client, store: Store) {
    this.target = target;
    this.plan = idlePlan(keyText(target.key), target.fn.name);
    this.#client = client;
    this.#store = store;
  }

  /** Runs one pass. A live root that has a preview runs none, since the preview tells all that its passes would do. */
  pass(isResumed: boolean): Promise<Next> {
    return this.#guarded(async () => {
      const { def, key } = this.target;
      const ctx = { ...this.#context(), causes: [isResumed ? ("resume" as const) : ("all" as const)] };
      const root = await getRoot(def, key, ctx.read);
      const stage = root && (await stageOf(def, root, ctx.settings));
      if (!stage) return this.#end(undefined, undefined);
      if (stage.is === "delegated") return { is: "delegate", to: stage.to };
      if (this.plan.writes.length === 0) this.plan.state = stage.is;
      if (stage.is === "live" && def.preview) return { is: "preview" };

      const observe: Root["observe"] = (...args) => {
        this.#rounds++;
        return def.observe(...args);
      };
      const report = await new Pass(
        { ...def, observe },
        { key, causes: ctx.causes },
        {
          ctx,
          send: (write) => this.#send(write),
          manager: this.#client.rest.manager,
          streaks: this.#streaks,
          record: async (_root, event) => this.#record(event),
          setAlarm: async () => false,
          widenFilter: async () => 0,
          sleep: async () => {},
        },
      ).run();
      // A pass that changes nothing leaves the next one to be the first.
      if (this.plan.writes.length === 0) this.#rounds = 0;
      this.#end(isSingleton(def.kind) ? undefined : await getRoot(def, key, ctx.read), report.wakeAt);
      return { is: report.outcome === "continued" ? "again" : "rest" };
    });
  }

  /** Plans the root's first round, and takes the later ones from its preview. */
  preview(): Promise<Next> {
    return this.#guarded(async () => {
      const { def, key } = this.target;
      const root = await getRoot(def, key, this.#context().read);
      if (!root || (await stageOf(def, root, this.#client.settings)).is !== "live") return { is: "rest" };
      const round = await planFirstRound(def, root, this.#context());
      const previews = await this.#previewsOf(root);
      const { addFinalizer, statusFirst, writes, status, events = [] } = round;
      // A pass stores the status of its last round only.
      const isLast = writes.length === 0 && !statusFirst;
      const storing =
        isLast && status && !sameJson(status, root.status) ? setStatus(def.kind, root, status) : undefined;
      const first = [addFinalizer, statusFirst, ...writes, storing].filter((write) => write !== undefined);
      for (const write of first) {
        const isToRoot = write === statusFirst || write === storing;
        const latest = isToRoot ? await getRoot(def, key, this.#context().read) : undefined;
        await this.#send(latest && write.op === "status" ? setStatus(def.kind, latest, write.body) : write);
      }

      this.previewed = previews.flatMap((preview) => preview.writes);
      const named = new Map(this.plan.writes.map((write) => [keyText(write), write]));
      for (const write of this.previewed) {
        const same = named.get(keyText(write));
        // What the first round only writes, a later one may delete.
        if (same && (write.op !== "delete" || same.op === "delete")) same.changes ??= write.changes;
        else this.plan.writes.push({ ...write, later: true });
      }
      for (const event of [...writes.flatMap(({ event }) => event ?? []), ...(storing ? events : [])])
        this.#record(event);
      this.plan.warnings = previews.flatMap(({ warnings }) => warnings);
      // The first round's status does not tell how later ones end.
      return this.#end(this.previewed.length + writes.length > 0 ? undefined : { ...root, status }, round.wakeAt);
    });
  }

  /** A root that cannot be planned says why, and stops no other. */
  async #guarded(work: () => Promise<Next>): Promise<Next> {
    if (this.plan.state === "failed") return { is: "rest" };
    return work().catch((error) => {
      Object.assign(this.plan, { state: "failed", error: messageOf(error), wakeAt: undefined });
      return { is: "rest" };
    });
  }

  #context(): RoundContext {
    const read = viewOf(this.#client.read, this.#store.overlay, this.target.fn.name);
    return { ...roundContextOf({ ...this.#client, read }), now: this.#store.now };
  }

  async #send(write: Write): Promise<Result> {
    const later = this.#rounds > 1 || undefined;
    const { result, seen } = await this.#store.send(write, this.plan.root, this.#client);
    if (result.outcome === "refused") {
      const { body: _body, withheld, ...shown } = diffOf(write, undefined, undefined);
      const why = withheld ? "" : `: ${result.message}`;
      this.plan.warnings = [
        ...new Set([...this.plan.warnings, `the API server refuses to ${shown.op} ${keyText(shown)}${why}`]),
      ];
    }
    if (result.outcome === "done" && (write.op === "delete" || result.object !== seen)) {
      this.plan.writes.push({ ...diffOf(write, seen, result.object), later });
      this.wroteAt = this.#store.now();
    }
    return result;
  }

  #record({ type, reason, message }: EventSpec): void {
    this.plan.events = uniqueBy([...this.plan.events, { type, reason, message }], (event) => JSON.stringify(event));
  }

  #end(root: Obj | undefined, wakeAt: Date | undefined): Next {
    const ready = root && conditionOf(root, "Ready");
    this.plan.ready = ready && { status: ready.status, reason: ready.reason, message: ready.message };
    this.plan.wakeAt = wakeAt;
    return { is: "rest" };
  }

  /** Asks for the root's preview until it is complete. Each part has as much time as a pass. */
  async #previewsOf(root: Obj, from = ""): Promise<Preview[]> {
    const preview = await this.target.def.preview?.(root, this.#context(), from);
    if (preview?.next === undefined) return preview ? [preview] : [];
    if (preview.next === from) throw new Error(`previewing ${from} takes too long`);
    return [preview, ...(await this.#previewsOf(root, preview.next))];
  }
}
