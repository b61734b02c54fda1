import { join } from "node:path";
import { inSystem } from "../../shared/api/install.ts";
import { ServiceAccount } from "../../shared/kube/kinds.ts";
import { loadKubeConfig } from "../../shared/kube/kubeconfig/config.ts";
import { objectPath } from "../../shared/kube/paths.ts";
import { Rest } from "../../shared/kube/rest.ts";
import { Child } from "./child.ts";
import { type Credentials, credentialsIn, writeKubeconfig } from "./credentials.ts";
import { freePort, LOOPBACK, until } from "./loopback.ts";
import type { Programs } from "./programs.ts";

type Program = "etcd" | "kube-apiserver" | "kube-controller-manager";

export interface PlaneOptions {
  dir: string;
  programs: Programs;
  signal: AbortSignal;
  /** Called if a program ends unasked. */
  onFailure(error: Error): void;
}

const YEAR_SECONDS = 365 * 24 * 3600;

/** A real etcd, kube-apiserver and kube-controller-manager on loopback. */
export class ControlPlane {
  readonly kubeconfig: string;
  readonly credentials: Credentials;
  readonly server: string;
  readonly programs: Programs;
  readonly admin: Rest;
  readonly #options: PlaneOptions;
  readonly #ports: Record<"etcd" | "peer" | "api", number>;
  readonly #children = new Map<Program, Child>();

  static async prepare(options: PlaneOptions): Promise<ControlPlane> {
    return new ControlPlane(options, { etcd: await freePort(), peer: await freePort(), api: await freePort() });
  }

  private constructor(options: PlaneOptions, ports: Record<"etcd" | "peer" | "api", number>) {
    this.#options = options;
    this.#ports = ports;
    this.programs = options.programs;
    this.server = `https://${LOOPBACK}:${ports.api}`;
    this.credentials = credentialsIn(options.dir);
    const { certFile, adminToken } = this.credentials;
    this.kubeconfig = writeKubeconfig(join(options.dir, "kubeconfig"), this.server, certFile, adminToken);
    this.admin = new Rest(() => loadKubeConfig(this), "lull-dev");
  }

  startEtcd(): void {
    const [client, peer] = [`http://${LOOPBACK}:${this.#ports.etcd}`, `http://${LOOPBACK}:${this.#ports.peer}`];
    this.#run("etcd", [
      `--data-dir=${join(this.#options.dir, "etcd")}`,
      `--listen-client-urls=${client}`,
      `--advertise-client-urls=${client}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
      "--unsafe-no-fsync",
    ]);
  }

  async startApiServer(args: string[] = []): Promise<void> {
    const { certDir, tokenFile, signingKey } = this.credentials;
    this.#run("kube-apiserver", [
      `--etcd-servers=http://${LOOPBACK}:${this.#ports.etcd}`,
      `--bind-address=${LOOPBACK}`,
      `--advertise-address=${LOOPBACK}`,
      `--secure-port=${this.#ports.api}`,
      "--endpoint-reconciler-type=none",
      `--cert-dir=${certDir}`,
      `--token-auth-file=${tokenFile}`,
      "--authorization-mode=RBAC",
      "--service-cluster-ip-range=10.96.0.0/16",
      `--service-account-key-file=${signingKey}`,
      `--service-account-signing-key-file=${signingKey}`,
      "--service-account-issuer=https://kubernetes.default.svc",
      // No node lifecycle controller runs to lift its taint.
      "--disable-admission-plugins=TaintNodesByCondition",
      // As on a strict cluster, blocking an owner's deletion needs permission to update the owner's finalizers.
      "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
      ...args,
    ]);
    const isReady = async (): Promise<unknown> =>
      (await this.admin.stream({ method: "GET", path: "/readyz" })).resume();
    await until("kube-apiserver", isReady, this.#options.signal);
  }

  async stopApiServer(): Promise<void> {
    await this.#children.get("kube-apiserver")?.stop(0);
  }

  /** Start it after the CRDs are in: its garbage collector and quotas look for new kinds only every 30 s. */
  startControllerManager(args: string[] = []): void {
    this.#run("kube-controller-manager", [
      `--kubeconfig=${this.kubeconfig}`,
      "--secure-port=0",
      "--leader-elect=false",
      `--service-account-private-key-file=${this.credentials.signingKey}`,
      `--root-ca-file=${this.credentials.certFile}`,
      // With no kubelet, it would declare every Node lost.
      "--controllers=*,-node-lifecycle-controller",
      ...args,
    ]);
  }

  pidOf(program: Program): number | undefined {
    return this.#children.get(program)?.pid;
  }

  /** Writes a kubeconfig for a ServiceAccount of `lull-system`. */
  async kubeconfigFor(account: string, file: string, server = this.server): Promise<string> {
    const { status } = await this.admin.call<{ status: { token: string } }>({
      method: "POST",
      path: `${objectPath(ServiceAccount, inSystem(account))}/token`,
      body: { spec: { expirationSeconds: YEAR_SECONDS } },
    });
    return writeKubeconfig(join(this.#options.dir, file), server, this.credentials.certFile, status.token);
  }

  async stop(): Promise<void> {
    this.admin.close();
    // Only etcd has anything to save.
    await Promise.all([this.#children.get("kube-controller-manager")?.stop(0), this.stopApiServer()]);
    await this.#children.get("etcd")?.stop(5000);
  }

  #run(program: Program, args: string[]): void {
    const { dir, onFailure } = this.#options;
    // The API server has a small heap here, and is faster if it collects it less often.
    const env = {
      PATH: process.env.PATH,
      GOGC: program === "kube-apiserver" ? "400" : undefined,
      ETCD_UNSUPPORTED_ARCH: process.arch === "arm64" ? "arm64" : undefined,
    };
    const child = new Child(this.programs[program], args, { log: join(dir, "logs", `${program}.log`), env });
    this.#children.set(program, child);
    void child.ended.then(() => child.stopping || onFailure(new Error(`${program} ended: ${child.lastLine}`)));
  }
}
