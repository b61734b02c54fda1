import type { Upstream } from "../../../shared/api/upstream.ts";
import { EndpointSlice, Service, type ValidatingWebhookConfiguration } from "../../../shared/kube/kinds.ts";
import { kubectl } from "../../../shared/kube/kubectl.ts";
import { type Kind, type NamespacedName, placeOf } from "../../../shared/kube/objects.ts";
import type { Reader } from "../../../shared/kube/reader.ts";
import { CONFIGURATION_KINDS } from "../../../shared/server/admission/ca-bundles.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import type { Fault, Finding, Installation } from "./check.ts";
import { runningOperators } from "./operators.ts";

/** Finds what the replaced operators have left behind. */
export async function checkLeftovers(installation: Installation): Promise<Finding> {
  const { read, install } = installation;
  const running = new Set((await runningOperators(installation)).map(({ fn }) => fn));
  const faults: Fault[] = [];
  for (const fn of install.functions) {
    const { replaces } = fn;
    if (!replaces) continue;
    // An operator that runs would make its objects again, and its finalizers would delete what lull has adopted.
    const left = running.has(fn) ? [] : ((await replaces.leftovers?.(read)) ?? []);
    for (const { fault, cure } of [...(await deadWebhooks(replaces, read)), ...left])
      faults.push({ fault: `left by ${replaces.name}: ${fault}`, cure });
  }
  return { summary: "no replaced operator has left any that lull knows of", faults };
}

async function deadWebhooks({ webhooks }: Upstream, read: Reader): Promise<Fault[]> {
  if (!webhooks) return [];
  const faults: Fault[] = [];
  for (const kind of Object.values(CONFIGURATION_KINDS) as Kind<ValidatingWebhookConfiguration>[]) {
    const all = await read.list(kind, {}, (each) => (webhooks.names.test(each.metadata.name) ? each : undefined));
    for (const configuration of all) {
      const servers = configuration.webhooks?.map(({ clientConfig }) => clientConfig.service) ?? [];
      const [first] = servers;
      // Nothing in the cluster tells whether a URL answers.
      const areUp = await mapLimit(servers, 1, async (service) => !service || (await hasServer(service, read)));
      if (!first || areUp.includes(true)) continue;
      const removal = kubectl("delete", kind, placeOf(configuration));
      faults.push({
        fault: `${kind.kind} ${configuration.metadata.name} calls Service ${first.namespace}/${first.name}, which has no ready pod`,
        cure: webhooks.areNeeded ? `start its server again; only if that is gone for good, run: ${removal}` : removal,
      });
    }
  }
  return faults;
}

async function hasServer({ namespace, name }: NamespacedName, read: Reader): Promise<boolean> {
  const service = await read.get(Service, { namespace, name });
  if (!service) return false;
  if (service.spec?.type === "ExternalName") return true;
  const labels = { matchLabels: { "kubernetes.io/service-name": name } };
  const slices = await read.list(EndpointSlice, { namespace, labels });
  return slices.some(({ endpoints }) => endpoints?.some(({ conditions }) => conditions?.ready !== false));
}
