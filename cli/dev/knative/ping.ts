import { Cron } from "croner";
import { PING_EVENT, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { PingSource } from "../../../shared/knative/kinds.ts";
import type { DevContext } from "../cluster.ts";
import { watch } from "../watch.ts";
import { type Envelope, envelope, type LocalBroker } from "./broker.ts";

/** Knative readies about 15 PingSources a second, and a time that passes before then is skipped. */
const REGISTER_MS = 1000 / 15;

/** Gives the event that a PingSource sends. */
export function pingOf({ metadata, spec }: PingSource): Envelope {
  const source = `/apis/v1/namespaces/${metadata.namespace}/pingsources/${metadata.name}`;
  return envelope({ type: PING_EVENT, source, ...spec.ceOverrides?.extensions }, spec.data ?? "");
}

export async function runPingSources({ plane, options, signal }: DevContext, broker: LocalBroker): Promise<void> {
  const running = new Map<string, { generation?: number; stop(): void }>();
  let registeredAt = 0;

  function schedule(source: PingSource): Cron | undefined {
    const { metadata, spec } = source;
    try {
      return new Cron(spec.schedule, { utcOffset: 0, unref: true }, () => broker.accept(pingOf(source)));
    } catch (error) {
      return void options.progress?.(`PingSource ${metadata.name} never fires: ${error}`);
    }
  }

  signal.addEventListener("abort", () => {
    for (const each of running.values()) each.stop();
  });
  await watch({ rest: plane.admin, kind: PingSource, namespace: SYSTEM_NAMESPACE, signal }, (change, source) => {
    const { name, generation } = source.metadata;
    if (change === "update" && running.get(name)?.generation === generation) return;
    running.get(name)?.stop();
    running.delete(name);
    if (change === "delete") return;

    registeredAt = Math.max(registeredAt, Date.now()) + REGISTER_MS;
    let cron: Cron | undefined;
    const timer = setTimeout(() => {
      cron = schedule(source);
    }, registeredAt - Date.now());
    const stop = (): void => {
      clearTimeout(timer);
      cron?.stop();
    };
    running.set(name, { generation, stop });
  });
}
