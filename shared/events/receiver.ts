import type { Runtime } from "../runtime.ts";
import { SingleFlight } from "../single-flight.ts";
import { CatchUp } from "./catch-up.ts";
import { Dispatcher, sumTallies, type Tally } from "./dispatch.ts";
import type { Hint } from "./hints.ts";
import { sweep } from "./sweep.ts";

/** Does what each kind of hint asks for. */
export class Receiver {
  readonly dispatcher: Dispatcher;
  readonly catchUp: CatchUp;
  readonly #sweeps: SingleFlight<string, Tally>;

  constructor(runtime: Runtime) {
    this.dispatcher = new Dispatcher(runtime);
    this.catchUp = new CatchUp(runtime);
    this.#sweeps = new SingleFlight((events) => sweep(runtime, this.dispatcher, this.catchUp, events));
  }

  async receive(hint: Hint, eventId: string): Promise<Tally> {
    switch (hint.type) {
      case "changed":
        return this.dispatcher.changed(hint.key, [eventId]);
      case "reconcile":
      case "alarm":
        return this.dispatcher.runAll(hint.jobs, [eventId]);
      case "sweep":
        return this.#sweeps.join("", eventId);
      case "source-restart":
        await this.catchUp.ask();
        return sumTallies([]);
    }
  }
}
