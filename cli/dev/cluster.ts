import { once, setMaxListeners } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import {
  FUNCTION_EXTENSION,
  FUNCTION_LABEL,
  PING_EVENT,
  SYSTEM_NAMESPACE,
  sweepSourceOf,
} from "../../shared/api/install.ts";
import { type Env, Settings } from "../../shared/api/settings.ts";
import { remove } from "../../shared/api/writes.ts";
import { KnativeService, PingSource, Trigger } from "../../shared/knative/kinds.ts";
import { CustomResourceDefinition, ServiceAccount } from "../../shared/kube/kinds.ts";
import type { Kind } from "../../shared/kube/objects.ts";
import { sendWrite } from "../../shared/reconcile/send-write.ts";
import { ADMISSION, ADMISSION_SETTINGS } from "../../shared/server/admission/names.ts";
import { hasAdmission } from "../manifests/admission.ts";
import { objectsOf } from "../manifests/install.ts";
import { type InstallOptions, settingsOf } from "../manifests/options.ts";
import { forgetAdmission, onThisMachine, startAdmission } from "./admission.ts";
import { Applier } from "./apply.ts";
import { ControlPlane } from "./control-plane.ts";
import { envelope, LocalBroker } from "./knative/broker.ts";
import { KNATIVE_CRDS } from "./knative/crds.ts";
import { runPingSources } from "./knative/ping.ts";
import { Serving } from "./knative/serving.ts";
import { Sources } from "./knative/source.ts";
import { publishReady } from "./knative/status.ts";
import { lockFolder } from "./lock.ts";
import { freePort, until } from "./loopback.ts";
import { controlPlanePrograms } from "./programs.ts";
import { devPaths, type Replica } from "./replica.ts";
import { simulateKubelet } from "./simulate/kubelet.ts";
import { simulateProvider } from "./simulate/provider.ts";

export interface DevOptions {
  dir: string;
  install: InstallOptions;
  idleMs: number;
  simulate: boolean;
  /** What the functions' processes inherit. */
  environment: Env;
  progress?(line: string): void;
  controllerManagerArgs?: string[];
  /** Another address of the API server for one process of a function, such as a proxy's. */
  serverFor?(functionName: string, replica: number): string | undefined;
  /** Another command than `lull serve NAME` for one process, such as one that runs it in a container. */
  commandFor?(name: string, environment: Env): Promise<string[]>;
}

/** What the parts of a dev cluster share. They run until the signal aborts. */
export interface DevContext {
  options: DevOptions;
  plane: ControlPlane;
  applier: Applier;
  signal: AbortSignal;
}

type Parts = Pick<DevContext, "plane" | "applier">;

/** A control plane with lull installed, and the stand-in for Knative that those same manifests drive. */
export class DevCluster implements DevContext {
  readonly options: DevOptions;
  readonly signal: AbortSignal;
  /** Resolves when `end` is called, or a program of the control plane dies. */
  readonly ended: Promise<unknown>;
  readonly serving: Serving;
  readonly broker: LocalBroker;
  readonly sources: Sources;
  failure: Error | undefined;
  admission: Replica | undefined;
  readonly #abort = new AbortController();
  #parts: Parts | undefined;
  #unlock: (() => void) | undefined;

  constructor(options: DevOptions) {
    this.options = options;
    this.signal = this.#abort.signal;
    setMaxListeners(0, this.signal);
    this.ended = once(this.signal, "abort");
    this.serving = new Serving(this);
    this.broker = new LocalBroker(this, this.serving);
    this.sources = new Sources(this, this.broker);
  }

  get plane(): ControlPlane {
    return this.#started().plane;
  }

  get applier(): Applier {
    return this.#started().applier;
  }

  /** `beforeKnative` runs once the API server has the install, while nothing watches yet. */
  async start(beforeKnative?: () => Promise<void> | undefined): Promise<void> {
    const { options, signal, serving, broker, sources } = this;
    const { dir, install, environment, progress } = options;
    new Settings(environment, [...ADMISSION_SETTINGS, ...install.functions.flatMap(settingsOf)]);
    mkdirSync(join(dir, "logs"), { recursive: true, mode: 0o700 });
    this.#unlock = lockFolder(dir);

    const programs = await controlPlanePrograms({ progress, signal });
    progress?.(`starting etcd, kube-apiserver and kube-controller-manager; logs are in ${join(dir, "logs")}`);
    const plane = await ControlPlane.prepare({ dir, programs, signal, onFailure: (error) => this.end(error) });
    this.#parts = { plane, applier: new Applier(plane.admin, signal) };

    plane.startEtcd();
    await plane.startApiServer();
    const admissionPort = await freePort();
    await this.#install(admissionPort, () => plane.startControllerManager(options.controllerManagerArgs));
    if (hasAdmission(install)) await this.startAdmission(admissionPort);
    await beforeKnative?.();
    // At a first install the sources' pods come before the Triggers are ready, so their events are lost.
    await sources.start();
    await serving.start();
    await broker.start();
    await runPingSources(this, broker);
    await publishReady(this, serving);
    if (options.simulate) for (const simulate of [simulateKubelet, simulateProvider]) await simulate(this);
    const hasAccount = (): Promise<unknown> =>
      this.applier.read.get(ServiceAccount, { namespace: "default", name: "default" });
    await until("kube-controller-manager", hasAccount, signal);
  }

  /** Applies another version of the install, ends the processes of the last one, and has each function sweep. */
  async reinstall(install: InstallOptions): Promise<void> {
    this.options.install = install;
    await this.admission?.child.stop(0);
    const admissionPort = await freePort();
    await this.#install(admissionPort);
    if (hasAdmission(install)) await this.startAdmission(admissionPort);
    await this.sources.startAdapters();
    await this.serving.start();
    await publishReady(this, this.serving);
    for (const { name } of install.functions) {
      const attributes = { type: PING_EVENT, source: sweepSourceOf(name), [FUNCTION_EXTENSION]: name };
      this.broker.accept(envelope(attributes, JSON.stringify({ sweep: true })));
    }
  }

  async startAdmission(port: number): Promise<void> {
    this.admission = await startAdmission(this, port, (line) => this.serving.emit("log", ADMISSION, line));
    const { child, ready } = this.admission;
    void child.ended.then(() => child.stopping || this.end(new Error(`${ADMISSION} ended: ${child.lastLine}`)));
    await Promise.race([ready, this.ended]);
  }

  end(failure?: Error): void {
    if (!this.signal.aborted) this.failure = failure;
    this.#abort.abort();
  }

  async stop(): Promise<void> {
    this.end();
    await Promise.all([this.serving.stop(), this.admission?.child.stop(0)]);
    await this.#parts?.plane.stop();
    this.#unlock?.();
  }

  async #install(admissionPort: number, afterCrds?: () => void): Promise<void> {
    const { applier, plane, options } = this;
    // The settings go into the Services, where a command that runs a function's code finds them.
    const settings = { ...devPaths(options), ...options.install.settings };
    const objects = objectsOf({ ...options.install, settings, admissionPort }).flatMap(onThisMachine);
    await forgetAdmission(this);
    const isCrd = ({ kind }: { kind: string }): boolean => kind === CustomResourceDefinition.kind;
    await applier.apply([...KNATIVE_CRDS, ...objects.filter(isCrd)]);
    afterCrds?.();
    await applier.apply(objects.filter((object) => !isCrd(object)));

    // An earlier run in this folder may have had more functions.
    const values = options.install.functions.map(({ name }) => name);
    const labels = {
      matchExpressions: [
        { key: FUNCTION_LABEL, operator: "Exists" },
        { key: FUNCTION_LABEL, operator: "NotIn", values },
      ],
    };
    for (const kind of [Trigger, PingSource, KnativeService] as Kind[]) {
      for (const object of await applier.read.list(kind, { namespace: SYSTEM_NAMESPACE, labels }))
        await sendWrite(plane.admin, remove(kind, object, "its function is not in this run"));
    }
  }

  #started(): Parts {
    if (!this.#parts) throw new Error("the dev cluster has not started");
    return this.#parts;
  }
}
