import { envelope } from "../../cli/dev/knative/broker.ts";
import {
  FUNCTION_EXTENSION,
  FUNCTION_LABEL,
  inSystem,
  interestTriggerOf,
  PING_EVENT,
  SYSTEM_NAMESPACE,
} from "../../shared/api/install.ts";
import { ALARM_LABEL, WAKE_AT_ANNOTATION } from "../../shared/knative/alarms.ts";
import { PingSource, Trigger } from "../../shared/knative/kinds.ts";
import { hasCode } from "../../shared/kube/errors.ts";
import { type Kind, type Obj, placeOf } from "../../shared/kube/objects.ts";
import { withLabelKeys } from "../../shared/kube/selectors.ts";
import { timestamp } from "../../shared/util/values.ts";
import type { TestCluster } from "../cluster.ts";
import { Replicas } from "./replicas.ts";
import type { FullScenario } from "./scenario.ts";
import { idOf, objectsOf } from "./state.ts";

const QUICK_RETRIES = { retry: 200, backoffPolicy: "linear", backoffDelay: "PT0.002S" };

/** Hands the broker an event for one function. */
export function send(cluster: TestCluster, name: string, type: string, data: object): void {
  cluster.dev.broker.accept(envelope({ type, source: "test", [FUNCTION_EXTENSION]: name }, JSON.stringify(data)));
}

export const askForSweep = (cluster: TestCluster, name: string): void =>
  send(cluster, name, PING_EVENT, { sweep: true });

const alarmsOf = (cluster: TestCluster, name: string): Promise<PingSource[]> =>
  cluster.list(PingSource, {
    namespace: SYSTEM_NAMESPACE,
    labels: { matchLabels: { [FUNCTION_LABEL]: name }, ...withLabelKeys(ALARM_LABEL) },
  });

/** Rings every alarm that a function has set, as if its time had come. */
export async function ringAlarms(cluster: TestCluster, name: string): Promise<void> {
  cluster.dev.broker.skipFilterLag();
  const due = { metadata: { annotations: { [WAKE_AT_ANNOTATION]: timestamp(new Date(Date.now() - 1000)) } } };
  for (const { metadata, spec } of await alarmsOf(cluster, name)) {
    if (metadata.labels?.[ALARM_LABEL] === "catch-up") await cluster.patch(PingSource, metadata, due).catch(unlessGone);
    send(cluster, name, PING_EVENT, JSON.parse(spec.data ?? ""));
  }
}

function unlessGone(error: unknown): void {
  if (!hasCode(error, 404)) throw error;
}

/** A cluster made ready for one scenario. Each run of it starts from here, with the same names. */
export class Stage {
  readonly replicas: Replicas;
  #given = new Set<string>();

  constructor(
    readonly cluster: TestCluster,
    readonly scenario: FullScenario,
  ) {
    this.replicas = new Replicas(cluster, scenario.fn.name);
  }

  async prepare(): Promise<this> {
    const { cluster, scenario } = this;
    await Promise.all((scenario.namespaces ?? []).map((name) => cluster.namespace(name)));
    await cluster.apply(scenario.given ?? []);
    for (const name of [scenario.fn.name, interestTriggerOf(scenario.fn.name)])
      await cluster.patch(Trigger, inSystem(name), { spec: { delivery: QUICK_RETRIES } });
    // Until a sweep has put the revision in the Lease, each new process would ask for a catch-up.
    await cluster.sweep(scenario.fn.name);
    await cluster.settled();
    await this.#dropAlarms();
    this.#given = new Set((await objectsOf(cluster, scenario)).map(idOf));
    return this;
  }

  /** Leaves out what was there before the scenario. */
  madeAmong(objects: Obj[]): Obj[] {
    return objects.filter((object) => !this.#given.has(idOf(object)));
  }

  kindOf({ kind }: Pick<Obj, "kind">): Kind {
    return this.scenario.kinds.find((each) => each.kind === kind) as Kind;
  }

  /** Removes what a run has left. The function's alarms go too, or they would wake it in the next. */
  async clear(): Promise<void> {
    const { cluster, scenario } = this;
    await cluster.until("the scenario's objects to go", async () => {
      const left = this.madeAmong(await objectsOf(cluster, scenario));
      for (const object of left) await cluster.delete(this.kindOf(object), placeOf(object), { gracePeriodSeconds: 0 });
      if (left.length > 0) await ringAlarms(cluster, scenario.fn.name);
      return left.length === 0 && cluster.dev.broker.pending === 0 && cluster.dev.sources.isListening();
    });
    await this.#dropAlarms();
  }

  async #dropAlarms(): Promise<void> {
    this.cluster.dev.broker.skipFilterLag();
    for (const { metadata } of await alarmsOf(this.cluster, this.scenario.fn.name))
      await this.cluster.delete(PingSource, metadata);
  }
}
