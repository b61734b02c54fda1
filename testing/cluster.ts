import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DevCluster, type DevOptions } from "../cli/dev/cluster.ts";
import { type Attempt, envelope, ordinaryTransit } from "../cli/dev/knative/broker.ts";
import { until } from "../cli/dev/loopback.ts";
import type { LogLine } from "../cli/dev/replica.ts";
import { type OnChange, watch } from "../cli/dev/watch.ts";
import { type InstallOptions, installOptions } from "../cli/manifests/options.ts";
import type { FunctionDef } from "../shared/api/define.ts";
import { PING_EVENT } from "../shared/api/install.ts";
import { asRoot } from "../shared/api/labelled.ts";
import type { Result, Write } from "../shared/api/writes.ts";
import { conditionOf } from "../shared/kube/conditions.ts";
import { hasCode } from "../shared/kube/errors.ts";
import { Namespace, ServiceAccount } from "../shared/kube/kinds.ts";
import type { Kind, NamespacedName, Obj } from "../shared/kube/objects.ts";
import { objectPath } from "../shared/kube/paths.ts";
import type { Query } from "../shared/kube/reader.ts";
import { sendWrite } from "../shared/reconcile/send-write.ts";
import type { Cluster } from "./handles.ts";
import { ApiProxy } from "./proxy.ts";

/**
 * The quota controller may count a namespace's Pods just before it sees a new one, and stores too low a use until its
 * next full count. By default that is 5 minutes later.
 */
const QUICK_CONTROLLERS = ["--kube-api-qps=500", "--kube-api-burst=500", "--resource-quota-sync-period=15s"];

export interface ClusterOptions {
  functions: FunctionDef[];
  /** These three are off unless given. */
  admission?: boolean;
  simulate?: boolean;
  catchUp?: string;
  /** False connects the functions straight to the API server, as a benchmark needs. */
  proxy?: boolean;
  idleMs?: number;
  /** The functions' settings. */
  settings?: Record<string, string>;
  install?: Partial<InstallOptions>;
  controllerManagerArgs?: string[];
  commandFor?: DevOptions["commandFor"];
}

/** What `lull dev` runs, with handles for a test. No sweep happens unless the test asks for one. */
export class TestCluster implements Cluster {
  readonly dev: DevCluster;
  readonly proxy = new ApiProxy();
  /** What the broker has sent to the functions, and what they have logged. */
  attempts: Attempt[] = [];
  logs: LogLine[] = [];
  readonly #options: ClusterOptions;
  #namespaces = 0;

  constructor(options: ClusterOptions) {
    const { functions, admission = false, simulate = false, proxy = true, catchUp = "12h", idleMs = 600_000 } = options;
    this.#options = options;
    this.dev = new DevCluster({
      dir: mkdtempSync(join(tmpdir(), "lull-test-")),
      install: installOptions({ functions, admission, ...options.install }),
      idleMs,
      simulate,
      environment: { ...process.env, LULL_CATCH_UP: catchUp, ...options.settings },
      controllerManagerArgs: options.controllerManagerArgs ?? QUICK_CONTROLLERS,
      commandFor: options.commandFor,
      serverFor: (name, replica) => (proxy ? this.proxy.urlFor(name, replica) : undefined),
    });
  }

  async start(): Promise<this> {
    const started = this.dev.start(async () => {
      this.restoreTransit();
      this.dev.broker.on("attempt", (attempt) => this.attempts.push(attempt));
      this.dev.serving.on("log", (_, line) => this.logs.push(line));
      if (this.#options.proxy !== false) await this.proxy.start(this.dev.plane);
    });
    await started.catch((error) => {
      throw this.dev.failure ?? error;
    });
    return this;
  }

  async stop(): Promise<void> {
    await this.dev.stop();
    this.proxy.stop();
    rmSync(this.dev.options.dir, { recursive: true, force: true });
  }

  /** Undoes a test's change to `dev.broker.transit`. */
  restoreTransit(): void {
    this.dev.broker.transit = ({ attributes }) => (attributes.source?.endsWith("-sweep") ? [] : ordinaryTransit());
  }

  until<T>(what: string, probe: () => T | Promise<T>, timeoutMs = 60_000): Promise<NonNullable<T>> {
    return until(what, probe, this.dev.signal, timeoutMs);
  }

  async namespace(name = `test-${++this.#namespaces}`): Promise<string> {
    await this.apply([{ apiVersion: "v1", kind: Namespace.kind, metadata: { name } }]);
    await this.until(
      `namespace ${name}`,
      async () =>
        (await this.find(ServiceAccount, { namespace: name, name: "default" })) && this.dev.sources.isListening(name),
    );
    return name;
  }

  apply(objects: object[], namespace?: string): Promise<Obj[]> {
    return this.dev.applier.apply(objects as Obj[], namespace);
  }

  /** Sends a write as the administrator, with `dryRun=All`. */
  dryRun(write: Write): Promise<Result> {
    return sendWrite(this.dev.plane.admin, write, { dryRun: true });
  }

  find<T>(kind: Kind<T>, at: NamespacedName): Promise<T | undefined> {
    return this.dev.applier.read.get(kind, at);
  }

  async get<T>(kind: Kind<T>, at: NamespacedName): Promise<T> {
    const object = await this.find(kind, at);
    if (!object) throw new Error(`${kind.kind} ${at.name} does not exist`);
    return object;
  }

  list<T>(kind: Kind<T>, query?: Query): Promise<T[]> {
    return this.dev.applier.read.list(kind, query);
  }

  patch<T>(kind: Kind<T>, at: NamespacedName, body: object, subresource?: string): Promise<T> {
    const path = `${objectPath(kind, at)}${subresource ? `/${subresource}` : ""}`;
    const contentType = `application/${Array.isArray(body) ? "json" : "merge"}-patch+json`;
    return this.dev.plane.admin.call<T>({ method: "PATCH", path, body, contentType });
  }

  async delete(kind: Kind<unknown>, at: NamespacedName, options: object = {}): Promise<void> {
    await this.dev.plane.admin.call({ method: "DELETE", path: objectPath(kind, at), body: options }).catch((error) => {
      if (!hasCode(error, 404)) throw error;
    });
  }

  /** Reports every change to a kind from now on. The copy that it resolves with stays current until `signal` aborts. */
  watch<T extends Obj>(
    kind: Kind<T>,
    onChange: OnChange<T>,
    { namespace, signal }: { namespace?: string; signal?: AbortSignal } = {},
  ): Promise<ReadonlyMap<string, T>> {
    return watch(
      {
        rest: this.dev.plane.admin,
        kind,
        namespace,
        signal: AbortSignal.any([this.dev.signal, ...(signal ? [signal] : [])]),
      },
      onChange,
    );
  }

  waitFor<T extends Obj>(
    kind: Kind<T>,
    at: NamespacedName,
    reason?: string,
    type = "Ready",
    timeoutMs?: number,
  ): Promise<T> {
    return this.until(
      `${kind.kind} ${at.name} to be ${reason ?? type}`,
      async () => {
        const object = await this.get(kind, at);
        const found = conditionOf(asRoot(kind, object), type);
        const current = (found?.observedGeneration ?? object.metadata.generation) === object.metadata.generation;
        if (current && (reason ? found?.reason === reason : found?.status === "True")) return object;
        throw new Error(JSON.stringify(found ?? `no ${type} condition`));
      },
      timeoutMs,
    );
  }

  async settled(timeoutMs?: number): Promise<void> {
    let seen: Attempt | undefined;
    let quiet = 0;
    await this.until(
      "the broker to fall quiet",
      () => {
        const idle = this.dev.broker.pending === 0 && this.dev.sources.isListening() && seen === this.attempts.at(-1);
        seen = this.attempts.at(-1);
        quiet = idle ? quiet + 1 : 0;
        return quiet >= 4;
      },
      timeoutMs,
    );
  }

  /** A request to a function, which wakes it. */
  fetch(name: string, path: string, init?: RequestInit): Promise<Response> {
    return fetch(`${this.dev.serving.get(name).url}${path}`, init);
  }

  /** Posts an event straight to a function. */
  event(name: string, attributes: Record<string, string>, data?: unknown): Promise<Response> {
    const event = envelope({ source: "test", ...attributes }, "");
    const headers = Object.fromEntries(
      Object.entries(event.attributes).map(([key, value]) => [`ce-${key}`, value ?? ""]),
    );
    return this.fetch(name, "/", {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(data),
    });
  }

  async sweep(name: string): ReturnType<Cluster["sweep"]> {
    return jsonOf(await this.event(name, { type: PING_EVENT, lullfunction: name }, { sweep: true }));
  }

  /** Runs a pass, or with `?dryRun=true` a dry run, of `Kind/namespace/name`. */
  async reconcile(name: string, root: string): Promise<unknown> {
    const headers = { authorization: `Bearer ${this.dev.plane.credentials.adminToken}` };
    return jsonOf(await this.fetch(name, `/reconcile/${root}`, { method: "POST", headers }));
  }

  /** Kills one replica of a function, or all, with no chance to finish. */
  async kill(name: string, replica?: number): Promise<void> {
    const running = [...this.dev.serving.get(name).running].filter(([number]) => (replica ?? number) === number);
    await Promise.all(running.map(([, { child }]) => child.stop(0)));
  }

  /** The passes that have ended, from the logs. */
  passes(root?: string): LogLine[] {
    return this.logs.filter(
      (line) => (line.msg === "pass ended" || line.msg === "pass failed") && (root ?? line.root) === line.root,
    );
  }

  kubectl(args: string[], input = ""): Promise<string> {
    const { programs, kubeconfig } = this.dev.plane;
    const flags = ["--kubeconfig", kubeconfig, "--cache-dir", join(this.dev.options.dir, "kubectl-cache")];
    return new Promise<string>((resolve, reject) => {
      const child = execFile(programs.kubectl, [...flags, ...args], { maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
        error ? reject(new Error(stderr || error.message)) : resolve(stdout),
      );
      child.stdin?.on("error", () => {}).end(input);
    });
  }
}

async function jsonOf<T>(response: Response): Promise<T> {
  const text = await response.text();
  if (!response.ok) throw new Error(`${response.status}: ${text}`);
  return JSON.parse(text);
}
