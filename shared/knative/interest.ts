import { inSystem, interestTriggerOf } from "../api/install.ts";
import { BROKER } from "../api/settings.ts";
import { patch } from "../api/writes.ts";
import type { Client, FunctionClient } from "../reconcile/client.ts";
import { sendWrite } from "../reconcile/send-write.ts";
import { Batcher } from "../util/batcher.ts";
import { Conflict } from "../util/errors.ts";
import { CatchUp } from "./catch-up.ts";
import { type Coverage, covers, fromCesql, toCesql, union } from "./filter.ts";
import { Broker, isOnKafka, Trigger } from "./kinds.ts";

const WIDENED_AT = "lull.dev/widened-at";
/** In memory, a patched filter works within this time, with room for two clocks to differ. */
const SETTLE_MS = 1000;
const TRIES = 8;

/** The expression that was last parsed. It seldom changes, and parsing it can cost more than the rest of a pass. */
let parsed = { text: "", coverage: fromCesql("") };

export function coverageIn(trigger: Trigger): Coverage {
  const text = trigger.spec.filters?.[0]?.cesql ?? "";
  if (text !== parsed.text) parsed = { text, coverage: fromCesql(text) };
  return parsed.coverage;
}

/** The Trigger that passes member events. Passes widen its filter; only the sweep narrows it. */
export class InterestTrigger {
  /** On Kafka a wider filter works too late for a pass to wait, so a sweep follows it. */
  readonly catchUp: CatchUp;
  readonly #client: Client;
  readonly #name: string;
  readonly #widening = new Batcher<Coverage, number>((wanted) => this.#widen(union(wanted)));

  constructor(client: FunctionClient) {
    this.catchUp = new CatchUp(client, "filter");
    this.#client = client;
    this.#name = interestTriggerOf(client.fn.name);
  }

  /** Makes the filter pass `wanted`. Resolves with the time from which it surely does. */
  widen(wanted: Coverage): Promise<number> {
    return this.#widening.join("", wanted);
  }

  /**
   * Sets the filter to exactly what `survey` finds. The Trigger is read first, so a pass that widens it meanwhile
   * makes this patch stale, and the filter stays wide until the next sweep.
   */
  async reset(survey: () => Promise<Coverage>): Promise<void> {
    const trigger = await this.#find();
    const wanted = await survey();
    if (!trigger || toCesql(wanted) === (trigger.spec.filters?.[0]?.cesql ?? "")) return;
    if (!(await this.#store(trigger, wanted))) await this.widen(wanted);
  }

  async #widen(wanted: Coverage): Promise<number> {
    for (let tries = 0; tries < TRIES; tries++) {
      const trigger = await this.#find();
      if (!trigger) return 0;
      const have = coverageIn(trigger);
      if (covers(have, wanted)) {
        const stamp = Date.parse(trigger.metadata.annotations?.[WIDENED_AT] ?? "") || 0;
        return Math.min(stamp, Date.now()) + SETTLE_MS;
      }
      if (await this.#store(trigger, union([have, wanted]))) return Date.now() + SETTLE_MS;
    }
    throw new Conflict(`Trigger ${this.#name} keeps changing`);
  }

  async #find(): Promise<Trigger | undefined> {
    const trigger = await this.#client.read.get(Trigger, inSystem(this.#name));
    if (!trigger) this.#client.log.warn(`Trigger ${this.#name} is missing, so changes to members wait for the sweep`);
    return trigger;
  }

  async #isOnKafka(): Promise<boolean> {
    const broker = await this.#client.read.get(Broker, inSystem(this.#client.settings.get(BROKER)));
    return broker !== undefined && isOnKafka(broker);
  }

  /** Gives false if the Trigger has changed. A refusal fails no pass, since every root would then fail with it. */
  async #store(trigger: Trigger, coverage: Coverage): Promise<boolean> {
    // An empty list would match everything. With none, the manifest's `filter` applies, which matches nothing.
    const spec = { filters: coverage.size > 0 ? [{ cesql: toCesql(coverage) }] : null };
    const annotations = covers(coverageIn(trigger), coverage) ? undefined : { [WIDENED_AT]: new Date().toISOString() };
    // The alarm comes first, since a retry would find the filter wide enough, and ask for none.
    if (annotations && (await this.#isOnKafka())) await this.catchUp.ask();
    const result = await sendWrite(this.#client.rest, patch(Trigger, trigger, { metadata: { annotations }, spec }));
    if (result.outcome === "refused")
      this.#client.log.warn(
        { error: result.message },
        `Trigger ${this.#name} keeps its filter, so some changes wait for the sweep`,
      );
    return result.outcome !== "stale";
  }
}
