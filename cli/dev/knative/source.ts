import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { SOURCE_POD_PREFIX, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import type { Change } from "../../../shared/api/watches.ts";
import { ApiServerSource } from "../../../shared/knative/kinds.ts";
import { hasCode } from "../../../shared/kube/errors.ts";
import { guessedPlural, metadataOf, Namespace, Pod } from "../../../shared/kube/kinds.ts";
import { loadKubeConfig } from "../../../shared/kube/kubeconfig/config.ts";
import type { Kind, Obj } from "../../../shared/kube/objects.ts";
import { collectionPath } from "../../../shared/kube/paths.ts";
import { Rest } from "../../../shared/kube/rest.ts";
import { sameJson } from "../../../shared/util/values.ts";
import { manifest } from "../../manifests/manifest.ts";
import { RESTRICTED } from "../../manifests/serving.ts";
import type { DevContext } from "../cluster.ts";
import { until } from "../loopback.ts";
import { snapshot, type Watched, watch, watchFrom } from "../watch.ts";
import { type Envelope, envelope, type LocalBroker } from "./broker.ts";

/** How long a restart leaves an adapter deaf, beyond the time its lists take. */
const DEAF_MS = 500;
const RETRY_MS = 1000;
const SOURCE_LABEL = "eventing.knative.dev/sourceName";

/** The adapters of the install's ApiServerSources. */
export class Sources {
  readonly #context: DevContext;
  readonly #broker: LocalBroker;
  #adapters: Adapter[] = [];
  #namespaces: ReadonlyMap<string, Obj> = new Map();

  constructor(context: DevContext, broker: LocalBroker) {
    this.#context = context;
    this.#broker = broker;
  }

  /** Whether each source that can listen does so now, in general or in one namespace. */
  isListening(namespace?: string): boolean {
    const known = namespace === undefined || this.#namespaces.has(`Namespace/${namespace}`);
    return known && this.#adapters.every(({ listening, lacksKind }) => listening || lacksKind);
  }

  async start(): Promise<void> {
    const { plane, signal } = this.#context;
    this.#namespaces = await watch({ rest: plane.admin, kind: metadataOf(Namespace), signal }, (change) => {
      if (change === "update") return;
      for (const adapter of this.#adapters) if (adapter.source.spec.namespaceSelector) adapter.restart();
    });
    await this.startAdapters();
    await watch({ rest: plane.admin, kind: ApiServerSource, namespace: SYSTEM_NAMESPACE, signal }, (change, source) =>
      this.#follow(change, source),
    );
  }

  /** Starts an adapter for each source that has none. */
  async startAdapters(): Promise<void> {
    const { plane, applier, signal } = this.#context;
    for (const source of await applier.read.list(ApiServerSource, { namespace: SYSTEM_NAMESPACE })) {
      const { name, uid } = source.metadata;
      if (this.#adapters.some((each) => each.source.metadata.uid === uid)) continue;
      const kubeconfig = await plane.kubeconfigFor(source.spec.serviceAccountName, `source-${name}.kubeconfig`);
      const rest = new Rest(() => loadKubeConfig({ kubeconfig }), "apiserversource");
      const adapter = new Adapter(this.#context, source, rest, this.#broker);
      this.#adapters.push(adapter);
      void adapter.run();
      const isListening = (): unknown =>
        adapter.listening || adapter.lacksKind || (adapter.fault && Promise.reject(adapter.fault));
      await until(`the source ${name}`, isListening, signal);
    }
  }

  /** Knative replaces an adapter's pod when its source's spec changes, and deletes it with the source. */
  #follow(change: Change, source: ApiServerSource): void {
    const adapter = this.#adapters.find((each) => each.source.metadata.uid === source.metadata.uid);
    if (!adapter) return;
    if (change === "delete") {
      adapter.stop();
      this.#adapters = this.#adapters.filter((each) => each !== adapter);
    } else if (!sameJson(source.spec, adapter.source.spec)) {
      adapter.source = source;
      adapter.restart();
    }
  }
}

type Resource = ApiServerSource["spec"]["resources"][number];
type Start = { watched: Watched<Obj>; version: string };

class Adapter {
  source: ApiServerSource;
  listening = false;
  /** One kind that is not served ends the whole adapter, again and again. */
  lacksKind = false;
  fault: unknown;
  readonly #context: DevContext;
  readonly #rest: Rest;
  readonly #broker: LocalBroker;
  #life = new AbortController();
  #needsPod = true;
  #isStopped = false;

  constructor(context: DevContext, source: ApiServerSource, rest: Rest, broker: LocalBroker) {
    this.#context = context;
    this.source = source;
    this.#rest = rest;
    this.#broker = broker;
    context.signal.addEventListener("abort", () => this.stop());
  }

  stop(): void {
    this.#isStopped = true;
    this.#life.abort();
    this.#rest.close();
  }

  /** Knative replaces the pod of a source with a selector whenever a namespace comes or goes. */
  restart(): void {
    this.#needsPod = true;
    this.listening = this.lacksKind = false;
    this.#life.abort();
  }

  /** Each iteration is one run of the adapter. What exists at its start, or changes between two, gives no event. */
  async run(): Promise<void> {
    while (!this.#isStopped && !this.#context.signal.aborted) {
      this.#life = new AbortController();
      setMaxListeners(0, this.#life.signal);
      try {
        await this.#live(this.#life.signal);
      } catch (error) {
        this.fault = error;
      }
      this.listening = this.lacksKind = false;
      this.#life.abort();
      await sleep(DEAF_MS, undefined, { ref: false });
    }
  }

  async #live(signal: AbortSignal): Promise<void> {
    if (this.#needsPod) await this.#replacePod();
    signal.throwIfAborted();
    this.#needsPod = false;
    const starts = await Promise.all(this.source.spec.resources.map((resource) => this.#open(resource, signal)));
    signal.throwIfAborted();
    const lacking = this.source.spec.resources.find((_, i) => !starts[i]);
    if (lacking) return this.#awaitKind(lacking, signal);
    this.listening = true;
    const follow = ({ watched, version }: Start): Promise<never> =>
      watchFrom(watched, version, (change, object) =>
        this.#broker.accept(this.#eventFor(change, object, watched.kind)),
      );
    await Promise.all(starts.map((start) => start && follow(start)));
  }

  async #awaitKind(resource: Resource, signal: AbortSignal): Promise<void> {
    const missing = `${resource.apiVersion} ${resource.kind}`;
    this.#context.options.progress?.(`source ${this.source.metadata.name} sends nothing until ${missing} is served`);
    this.lacksKind = true;
    do await sleep(RETRY_MS, undefined, { signal });
    while (!(await this.#discover(resource)));
    this.restart();
  }

  #discover({ apiVersion, kind }: Resource): Promise<Kind | undefined> {
    return this.#context.applier.read.discover(apiVersion, { plural: guessedPlural(kind) });
  }

  /** Gives nothing for a kind that is not served under its guessed plural. */
  async #open(resource: Resource, signal: AbortSignal): Promise<Start | undefined> {
    const served = await this.#discover(resource);
    if (!served) return undefined;
    const namespace = this.source.spec.namespaceSelector ? undefined : this.source.metadata.namespace;
    const watched = {
      rest: this.#rest,
      kind: metadataOf({ ...served, selector: resource.selector }),
      namespace,
      signal,
    };
    try {
      return { watched, version: (await snapshot(watched, "1")).version };
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  async #replacePod(): Promise<void> {
    const { plane, applier } = this.#context;
    const { name } = this.source.metadata;
    const query = { labelSelector: `${SOURCE_LABEL}=${name}` };
    await plane.admin.call({ method: "DELETE", path: collectionPath(Pod, SYSTEM_NAMESPACE), query });
    const metadata = {
      name: `${SOURCE_POD_PREFIX}${name}-${randomBytes(4).toString("hex")}`,
      labels: { [SOURCE_LABEL]: name },
    };
    const containers = [{ name: "receive-adapter", image: "stand-in", securityContext: RESTRICTED }];
    await applier.apply([
      manifest(Pod, metadata, { spec: { serviceAccountName: this.source.spec.serviceAccountName, containers } }),
    ]);
  }

  #eventFor(change: Change, { metadata: { namespace, name } }: Obj, { apiVersion, kind, plural }: Kind): Envelope {
    const attributes = {
      type: `dev.knative.apiserver.ref.${change}`,
      source: this.#context.plane.server,
      subject: encodeURI(`/apis/${apiVersion}/namespaces/${namespace ?? ""}/${plural}/${name}`),
      apiversion: apiVersion,
      kind,
      name,
      namespace: namespace ?? "",
      ...this.source.spec.ceOverrides?.extensions,
    };
    return envelope(attributes, JSON.stringify({ kind, namespace, name, apiVersion }));
  }
}
