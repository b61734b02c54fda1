import { envelope } from "../../cli/dev/knative/broker.ts";
import {
  FUNCTION_EXTENSION,
  FUNCTION_LABEL,
  inSystem,
  interestTriggerOf,
  PING_EVENT,
  SYSTEM_NAMESPACE,
} from "../../shared/api/install.ts";
import { type Kind, type Obj, placeOf, timestamp, withLabelKeys } from "../../shared/index.ts";
import { ALARM_LABEL, WAKE_AT_ANNOTATION } from "../../shared/knative/alarms.ts";
import { PingSource, Trigger } from "../../shared/knative/kinds.ts";
import { hasCode } from "../../shared/kube/errors.ts";
import type { ClusterOptions, TestCluster } from "../support/cluster.ts";
import { Replicas } from "./replicas.ts";
import type { Scenario } from "./scenario.ts";
import { idOf, objectsOf } from "./state.ts";

const BROKER = process.env.LULL_FAULTS_BROKER === "kafka" ? "kafka" : "memory";
const QUICK_RETRIES = { retry: 200, backoffPolicy: "linear", backoffDelay: "PT0.002S" };

/** For `useCluster`. The TTL controller would annotate every Node. */
export function clusterFor(functions: string[]): ClusterOptions {
  return {
    functions: functions.join(","),
    simulate: true,
    install: { broker: BROKER },
    settings: { LULL_POD_CIDRS: "10.244.0.0/16", LULL_FIGHT_RETRY: "3s" },
    controllerManagerArgs: ["--controllers=-ttl-controller", "--kube-api-qps=500", "--kube-api-burst=500"],
  };
}

/** Hands the broker an event for one function. */
export function send(cluster: TestCluster, name: string, type: string, data: object) {
  cluster.dev.broker.accept(envelope({ type, source: "test", [FUNCTION_EXTENSION]: name }, JSON.stringify(data)));
}

export const askForSweep = (cluster: TestCluster, name: string) => send(cluster, name, PING_EVENT, { sweep: true });

const alarmsOf = (cluster: TestCluster, name: string) =>
  cluster.list(PingSource, {
    namespace: SYSTEM_NAMESPACE,
    labels: { matchLabels: { [FUNCTION_LABEL]: name }, ...withLabelKeys(ALARM_LABEL) },
  });

/** Rings every alarm that a function has set, as if its time had come. */
export async function ringAlarms(cluster: TestCluster, name: string) {
  cluster.dev.broker.skipFilterLag();
  const due = { metadata: { annotations: { [WAKE_AT_ANNOTATION]: timestamp(new Date(Date.now() - 1000)) } } };
  for (const { metadata, spec } of await alarmsOf(cluster, name)) {
    if (metadata.labels?.[ALARM_LABEL] === "catch-up") await cluster.patch(PingSource, metadata, due).catch(unlessGone);
    send(cluster, name, PING_EVENT, JSON.parse(spec.data ?? ""));
  }
}

function unlessGone(error: unknown) {
  if (!hasCode(error, 404)) throw error;
}

/** A cluster made ready for one scenario. Each run of it starts from here, with the same names. */
export class Stage {
  readonly replicas: Replicas;
  #given = new Set<string>();

  constructor(
    readonly cluster: TestCluster,
    readonly scenario: Scenario,
  ) {
    this.replicas = new Replicas(cluster, scenario.function);
  }

  async prepare() {
    const { cluster, scenario } = this;
    await Promise.all((scenario.namespaces ?? []).map((name) => cluster.namespace(name)));
    await cluster.apply(scenario.given ?? []);
    for (const name of [scenario.function, interestTriggerOf(scenario.function)])
      await cluster.patch(Trigger, inSystem(name), { spec: { delivery: QUICK_RETRIES } });
    // Until a sweep has put the revision in the Lease, each new process would ask for a catch-up.
    await cluster.sweep(scenario.function);
    await cluster.settled();
    await this.#dropAlarms();
    this.#given = new Set((await objectsOf(cluster, scenario)).map(idOf));
    return this;
  }

  /** Leaves out what was there before the scenario. */
  madeAmong(objects: Obj[]) {
    return objects.filter((object) => !this.#given.has(idOf(object)));
  }

  kindOf({ kind }: Pick<Obj, "kind">) {
    return this.scenario.kinds.find((each) => each.kind === kind) as Kind;
  }

  /** Removes what a run has left. The function's alarms go too, or they would wake it in the next. */
  async clear() {
    const { cluster, scenario } = this;
    await cluster.until("the scenario's objects to go", async () => {
      const left = this.madeAmong(await objectsOf(cluster, scenario));
      for (const object of left) await cluster.delete(this.kindOf(object), placeOf(object), { gracePeriodSeconds: 0 });
      if (left.length > 0) await ringAlarms(cluster, scenario.function);
      return left.length === 0 && cluster.dev.broker.pending === 0 && cluster.dev.sources.isListening();
    });
    await this.#dropAlarms();
  }

  async #dropAlarms() {
    this.cluster.dev.broker.skipFilterLag();
    for (const { metadata } of await alarmsOf(this.cluster, this.scenario.function))
      await this.cluster.delete(PingSource, metadata);
  }
}
