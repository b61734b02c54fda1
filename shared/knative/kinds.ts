import { namespacedKind } from "../kube/kinds.ts";
import type { Kind, Obj } from "../kube/objects.ts";
import type { Selector } from "../kube/selectors.ts";

export interface Destination {
  ref: { apiVersion: string; kind: string; name: string };
  uri?: string;
}

export interface Delivery {
  retry?: number;
  backoffPolicy?: "exponential" | "linear";
  backoffDelay?: string;
  timeout?: string;
  deadLetterSink?: Destination;
}

export interface Filter {
  exact?: Record<string, string>;
  prefix?: Record<string, string>;
  suffix?: Record<string, string>;
  all?: Filter[];
  any?: Filter[];
  not?: Filter;
  cesql?: string;
}

export interface Address {
  url?: string;
  /** The CAs of an HTTPS address, as PEM. */
  CACerts?: string;
  /** It is set if Eventing wants a token, which must be for this audience. */
  audience?: string;
}

export interface Broker extends Obj {
  spec?: { delivery?: Delivery };
  status?: { address?: Address; annotations?: Record<string, string>; policies?: { name: string }[] };
}

export interface Trigger extends Obj {
  spec: {
    broker: string;
    filter?: { attributes: Record<string, string> };
    filters?: Filter[];
    subscriber: Destination;
    delivery?: Delivery;
  };
}

export interface PingSource extends Obj {
  spec: {
    schedule: string;
    timezone?: string;
    contentType?: string;
    data?: string;
    ceOverrides?: { extensions: Record<string, string> };
    sink: Destination;
  };
}

export interface ApiServerSource extends Obj {
  spec: {
    mode: "Reference";
    serviceAccountName: string;
    namespaceSelector?: object;
    resources: { apiVersion: string; kind: string; selector?: Selector }[];
    ceOverrides?: { extensions: Record<string, string> };
    sink: Destination;
  };
}

export interface KnativeService extends Obj {
  spec: {
    template: {
      metadata?: { labels?: Record<string, string>; annotations?: Record<string, string> };
      spec: {
        serviceAccountName: string;
        containers: {
          args: string[];
          env?: { name: string; value: string }[];
          volumeMounts?: { name: string; mountPath: string; subPath?: string }[];
        }[];
        volumes?: { name: string; configMap?: { name: string; items?: object[] } }[];
      };
    };
  };
  status?: { url?: string; latestReadyRevisionName?: string };
}

export interface Revision extends Obj {
  /** The pods that are ready, and those that the autoscaler wants. */
  status?: { actualReplicas?: number; desiredReplicas?: number };
}

/** On a Revision: the name of its Service. */
export const SERVICE_LABEL = "serving.knative.dev/service";

export const Revision = namespacedKind<Revision>("serving.knative.dev/v1", "Revision");
export const Broker = namespacedKind<Broker>("eventing.knative.dev/v1", "Broker");
export const Trigger = namespacedKind<Trigger>("eventing.knative.dev/v1", "Trigger");
export const EventPolicy = namespacedKind("eventing.knative.dev/v1alpha1", "EventPolicy");
export const PingSource = namespacedKind<PingSource>("sources.knative.dev/v1", "PingSource");
export const ApiServerSource = namespacedKind<ApiServerSource>("sources.knative.dev/v1", "ApiServerSource");
export const KnativeService = namespacedKind<KnativeService>("serving.knative.dev/v1", "Service");

/** The kinds that an install has objects of. */
export const WIRING_KINDS: Kind[] = [KnativeService, Broker, Trigger, PingSource, ApiServerSource];

export const BROKER_CLASS = "eventing.knative.dev/broker.class";
/** The class of a Broker that names none. */
export const CHANNEL_BASED = "MTChannelBasedBroker";

export function isOnKafka({ metadata }: Broker): boolean {
  return ["Kafka", "KafkaNamespaced"].includes(metadata.annotations?.[BROKER_CLASS] ?? "");
}

export function destination({ apiVersion, kind }: Kind<unknown>, name: string): Destination {
  return { ref: { apiVersion, kind, name } };
}
