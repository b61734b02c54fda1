import { isTerminating, type Obj } from "../../../shared/kube/objects.ts";
import { type ApiCall, hasLanded } from "../../proxy.ts";
import { isToLabelledRoot } from "../fault.ts";
import type { Run } from "../run.ts";
import type { FullStep } from "../scenario.ts";

const MAX_WRITES = 10;

/** Whether a call is a status write or an Event that says Contested. */
export const reportsFight = ({ body }: ApiCall): boolean => /"reason\\?":\\?"Contested/.test(body);

/** What a write to an object can change, apart from its status. */
export function contentOf({ metadata, status, ...rest }: Obj): object {
  const { managedFields, resourceVersion, generation, ...own } = metadata;
  return { ...rest, metadata: own };
}

/** One step's fight. The other party acts while it `isOn`, and counts each write that it thwarts. */
export class Fight {
  isOn = true;
  readonly #thwarted = new Map<string, number>();

  constructor(readonly run: Run) {}

  count(object: string): void {
    const count = (this.#thwarted.get(object) ?? 0) + 1;
    this.#thwarted.set(object, count);
    if (count === 1) this.run.hits++;
    if (count > MAX_WRITES) this.isOn = false;
  }

  /** Plays a step. The other party stops once the fight is reported. A step that can end without the write may do so. */
  async play(step: FullStep): Promise<void> {
    const { run } = this;
    const stopListening = run.cluster.proxy.intercept(async (call, forward) => {
      const isStatus = call.subresource === "status" || isToLabelledRoot(call, run.scenario);
      const counts = reportsFight(call) && (isStatus || (await this.#needsNoStatus(call)));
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
  async #needsNoStatus({ body }: ApiCall): Promise<boolean> {
    const { type, involvedObject } = JSON.parse(body);
    if (type !== "Warning") return false;
    const kind = this.run.stage.kindOf(involvedObject);
    const root = kind && (await this.run.cluster.find(kind, involvedObject));
    return !root || isTerminating(root);
  }
}
