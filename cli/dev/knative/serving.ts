import { EventEmitter } from "node:events";
import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { KnativeService } from "../../../shared/knative/kinds.ts";
import type { DevContext } from "../cluster.ts";
import type { LogLine } from "../replica.ts";
import { Activator } from "./activator.ts";
import type { Envelope } from "./broker.ts";

export interface ServingEvents {
  wake: [name: string, cause: Envelope | undefined];
  sleep: [name: string];
  crash: [name: string, lastLine: string];
  log: [name: string, line: LogLine];
}

/** The install's Knative Services. */
export class Serving extends EventEmitter<ServingEvents> {
  readonly #context: DevContext;
  readonly #activators = new Map<string, Activator>();

  constructor(context: DevContext) {
    super();
    this.#context = context;
  }

  get(name: string): Activator {
    const activator = this.#activators.get(name);
    if (!activator) throw new Error(`there is no Knative Service ${name}`);
    return activator;
  }

  /** Starts each Service, or a new revision of one that is running. */
  async start(): Promise<void> {
    for (const service of await this.#context.applier.read.list(KnativeService, { namespace: SYSTEM_NAMESPACE })) {
      const activator = this.#activators.get(service.metadata.name) ?? new Activator(this.#context, service, this);
      this.#activators.set(service.metadata.name, activator);
      await activator.start(service);
    }
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#activators.values()].map((activator) => activator.stop()));
  }
}
