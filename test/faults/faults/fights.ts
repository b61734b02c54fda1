import { isTerminating, type Obj } from "../../../shared/index.ts";
import { type ApiCall, hasLanded } from "../../support/proxy.ts";
import type { Run } from "../run.ts";
import type { Step } from "../scenario.ts";

const MAX_WRITES = 10;

/** Whether a call is a status write or an Event that says Contested. */
export const reportsFight = ({ body }: ApiCall) => body.includes('"reason":"Contested"');

/** What a write to an object can change, apart from its status. */
export function contentOf({ metadata, status, ...rest }: Obj) {
  const { managedFields, resourceVersion, generation, ...own } = metadata;
  return { ...rest, metadata: own };
}

/** One step's fight. The other party acts while it `isOn`, and counts each write that it thwarts. */
export class Fight {
  isOn = true;
  readonly #thwarted = new Map<string, number>();

  constructor(readonly run: Run) {}

  count(object: string) {
    const count = (this.#thwarted.get(object) ?? 0) + 1;
    this.#thwarted.set(object, count);
    if (count === 1) this.run.hits++;
    if (count > MAX_WRITES) this.isOn = false;
  }

  /** Plays a step. The other party stops once the fight is reported. A step that can end without the write may do so. */
  async play(step: Step) {
    const { run } = this;
    const stopListening = run.cluster.proxy.intercept(async (call, forward) => {
      const counts = reportsFight(call) && (call.subresource === "status" || (await this.#needsNoStatus(call)));
      const answer = await forward();
      if (counts && hasLanded(call) && this.#thwarted.size > 0) this.isOn = false;
      return answer;
    });
    run.needsSweeps = run.scenario.unwatched ?? false;
    try {
      await run.act(step);
      await run.settle(step, () => !this.isOn);
    } finally {
      this.isOn = false;
      stopListening();
    }
    for (const [object, count] of this.#thwarted)
      if (count > MAX_WRITES) throw new Error(`no root was Contested after ${MAX_WRITES} writes to ${object}`);
    await run.finish(step);
  }

  /** Whether an Event is a Warning on a singleton or on a terminating root. */
  async #needsNoStatus({ body }: ApiCall) {
    const { type, involvedObject } = JSON.parse(body);
    if (type !== "Warning") return false;
    const kind = this.run.stage.kindOf(involvedObject);
    const root = kind && (await this.run.cluster.find(kind, involvedObject));
    return !root || isTerminating(root);
  }
}
