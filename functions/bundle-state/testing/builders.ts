import {
  ConfigMap,
  Deployment,
  Ingress,
  Job,
  type Kind,
  type Metadata,
  Pod,
  Secret,
  type Selector,
  Service,
} from "lull/kinds";
import { Bundle } from "../api.ts";

/* Objects that the API server accepts. Unless told otherwise, every member is one that `aBundle` selects. */

export const SHOP = { app: "shop" };
const containers = [{ name: "main", image: "nginx:1.27" }];

export function anObject<T>(
  { apiVersion, kind }: Kind<T>,
  name: string,
  fields = {},
  metadata: Partial<Metadata> = {},
) {
  return { apiVersion, kind, metadata: { name, labels: SHOP, ...metadata }, ...fields } as T;
}

export const aBundle = (name = "shop", selector: Selector = { matchLabels: SHOP }, metadata: Partial<Metadata> = {}) =>
  anObject(Bundle, name, { spec: { selector } }, { labels: undefined, ...metadata });

export const aConfigMap = (name: string, metadata?: Partial<Metadata>) =>
  anObject(ConfigMap, name, { data: { greeting: "hello" } }, metadata);

export const aSecret = (name: string, metadata?: Partial<Metadata>) =>
  anObject(Secret, name, { stringData: { password: "example" } }, metadata);

export const aPod = (name: string, metadata?: Partial<Metadata>) =>
  anObject(Pod, name, { spec: { containers } }, metadata);

export const aService = (name: string) => anObject(Service, name, { spec: { ports: [{ port: 80 }] } });

export const anIngress = (name: string) =>
  anObject(Ingress, name, { spec: { defaultBackend: { service: { name, port: { number: 80 } } } } });

/** The spec of a Deployment, StatefulSet or DaemonSet whose Pods have these labels. */
export const podsLabelled = (labels: Record<string, string>) => ({
  selector: { matchLabels: labels },
  template: { metadata: { labels }, spec: { containers } },
});

export const aDeployment = (name: string, replicas: number) =>
  anObject(Deployment, name, { spec: { replicas, ...podsLabelled(SHOP) } });

export const aJob = (name: string, { podLabels = {}, suspend = false } = {}) =>
  anObject(Job, name, {
    spec: { suspend, template: { metadata: { labels: podLabels }, spec: { containers, restartPolicy: "Never" } } },
  });

export const RUNNING = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
