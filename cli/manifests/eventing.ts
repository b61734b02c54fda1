import { isSingleton } from "../../shared/api/crd.ts";
import { declaredKinds, type FunctionDef, rootKinds } from "../../shared/api/define.ts";
import {
  FUNCTION_EXTENSION,
  identityOf,
  interestTriggerOf,
  SOURCE_POD_PREFIX,
  SYSTEM_NAMESPACE,
  sweepSourceOf,
} from "../../shared/api/install.ts";
import { BROKER } from "../../shared/api/settings.ts";
import { isWatchable } from "../../shared/api/watches.ts";
import { pingSpec } from "../../shared/knative/alarms.ts";
import {
  ApiServerSource,
  BROKER_CLASS,
  Broker,
  CHANNEL_BASED,
  type Delivery,
  destination,
  type Filter,
  KnativeService,
  PingSource,
  Trigger,
} from "../../shared/knative/kinds.ts";
import { Lease, Pod } from "../../shared/kube/kinds.ts";
import { type Kind, type Manifest, sameType } from "../../shared/kube/objects.ts";
import { selectorText } from "../../shared/kube/selectors.ts";
import { DELIVERY_MS } from "../../shared/reconcile/timing.ts";
import { compareText } from "../../shared/util/text.ts";
import { sha256, uniqueBy } from "../../shared/util/values.ts";
import { manifest } from "./manifest.ts";
import { type InstallOptions, SWEEP, settingIn } from "./options.ts";
import { accountWith } from "./rbac.ts";

const SOURCE_ACCOUNT = identityOf("source");
export const ASYNC_HANDLER = "messaging.knative.dev/async-handler";
const DELIVERY: Delivery = {
  retry: 8,
  backoffPolicy: "exponential",
  backoffDelay: "PT0.5S",
  timeout: `PT${DELIVERY_MS / 1000}S`,
};

/** Gives each kind once for each selector, or just once if someone wants all its objects. */
function watchable(kinds: Kind<unknown>[]): Kind<unknown>[] {
  const labelsOf = ({ selector = {} }: Kind<unknown>): string => selectorText(selector);
  const idOf = (kind: Kind<unknown>): string => `${kind.apiVersion} ${kind.kind} ${labelsOf(kind)}`;
  return uniqueBy(kinds, idOf)
    .sort((a, b) => compareText(idOf(a), idOf(b)))
    .filter((kind) => !labelsOf(kind) || !kinds.some((other) => sameType(kind, other) && !labelsOf(other)))
    .filter((kind) => !isSingleton(kind) && isWatchable(kind));
}

/** Passes every event about a root kind. The function's own pod may be of a labelled one, and must not wake it. */
function rootFilter({ apiVersion, kind, namespaced, selector }: Kind<unknown>): Filter {
  const ofKind = { exact: { apiversion: apiVersion, kind } };
  return selector && namespaced ? { all: [ofKind, { not: { exact: { namespace: SYSTEM_NAMESPACE } } }] } : ofKind;
}

const BROKER_CLASSES = {
  memory: {
    config: "config-br-default-channel",
    annotations: {
      [BROKER_CLASS]: CHANNEL_BASED,
      // Without this, one event under retry blocks all later ones. It counts only when the Broker is created.
      [ASYNC_HANDLER]: "true",
    },
  },
  kafka: { config: "kafka-broker-config", annotations: { [BROKER_CLASS]: "Kafka" } },
};

export function broker(options: InstallOptions): Manifest[] {
  if (options.broker === "existing") return [];
  const { annotations, config: name } = BROKER_CLASSES[options.broker];
  const config = { apiVersion: "v1", kind: "ConfigMap", namespace: "knative-eventing", name };
  return [
    manifest(Broker, { name: settingIn(options, BROKER), annotations }, { spec: { config, delivery: DELIVERY } }),
  ];
}

export function sources(options: InstallOptions): Manifest[] {
  const kinds = watchable(options.functions.flatMap(declaredKinds));
  const sink = destination(Broker, settingIn(options, BROKER));
  // Without this, each new namespace costs three access reviews for every kind in every namespace.
  const annotations = { "features.knative.dev/apiserversource-skip-permissions-check": "true" };
  const source = (name: string, watched: Kind<unknown>[], more: object = {}): Manifest => {
    const resources = watched.map(({ apiVersion, kind, selector }) => ({ apiVersion, kind, selector }));
    const spec = { mode: "Reference", serviceAccountName: SOURCE_ACCOUNT, ...more, resources, sink };
    return manifest(ApiServerSource, { name, annotations }, { spec });
  };
  const namespaced = kinds.filter((kind) => kind.namespaced && !kind.byPlural);
  const everywhere = { namespaceSelector: {} };
  return [
    ...accountWith(
      SOURCE_ACCOUNT,
      [Pod, ...kinds].map((kind) => ({ kind, verbs: ["get", "list", "watch"] })),
    ),
    // With no selector this one stays up when a namespace comes or goes, and sees the other's pod restart.
    source("cluster", [Pod, ...kinds.filter((kind) => !kind.namespaced)]),
    ...(namespaced.length > 0 ? [source("namespaced", namespaced, everywhere)] : []),
    // A kind that is missing ends its whole source. Its events get the name that the function's filter knows it by.
    ...kinds
      .filter(({ byPlural }) => byPlural)
      .map((kind) =>
        source(sourceNameOf(kind), [kind], { ...everywhere, ceOverrides: { extensions: { kind: kind.kind } } }),
      ),
  ];
}

function sourceNameOf({ plural, apiVersion }: Kind<unknown>): string {
  return `extra-${plural.slice(0, 40)}-${sha256(`${plural} ${apiVersion}`).slice(0, 6)}`;
}

/** A function's two Triggers, its sweep and the Lease that the sweep renews. */
export function wiringOf(fn: FunctionDef, options: InstallOptions): Manifest[] {
  const brokerName = settingIn(options, BROKER);
  const subscriber = destination(KnativeService, fn.name);
  const delivery = { ...DELIVERY, deadLetterSink: { ...subscriber, uri: "/dead-letter" } };
  const trigger = (name: string, filter: object): Manifest =>
    manifest(Trigger, { name }, { spec: { broker: brokerName, ...filter, subscriber, delivery } });
  const passes: Filter[] = [
    { exact: { [FUNCTION_EXTENSION]: fn.name } },
    ...watchable(rootKinds(fn)).map(rootFilter),
    { all: [{ exact: { kind: "Pod", namespace: SYSTEM_NAMESPACE } }, { prefix: { name: SOURCE_POD_PREFIX } }] },
  ];
  const { schedule, seconds } = settingIn(options, SWEEP);
  const sweep = pingSpec(fn.name, brokerName, schedule, { sweep: true });
  return [
    trigger(fn.name, { filters: [{ any: passes }] }),
    // This matches nothing. The function owns `filters`, which overrides it, and which no later apply resets.
    trigger(interestTriggerOf(fn.name), { filter: { attributes: { type: "dev.lull.none" } } }),
    manifest(PingSource, { name: sweepSourceOf(fn.name) }, { spec: sweep }),
    manifest(Lease, { name: identityOf(fn.name) }, { spec: { leaseDurationSeconds: seconds } }),
  ];
}
