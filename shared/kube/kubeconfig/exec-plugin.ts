import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { isatty } from "node:tty";
import { messageOf } from "../../util/errors.ts";
import { jsonIn } from "../../util/json.ts";
import { isRecord } from "../../util/values.ts";
import type { ClusterEntry, ExecEntry } from "./file.ts";

export interface PluginCredential {
  token?: string;
  cert?: string;
  key?: string;
  /** In milliseconds. It is Infinity if the plugin gave no time. */
  expiresAt: number;
}

const VERSIONS = ["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"];
const CLUSTER_EXTENSION = "client.authentication.k8s.io/exec";

const plugins = new Map<string, ExecPlugin>();

/** Runs a kubeconfig's credential plugin as kubectl does, and keeps its credential until that expires or is refused. */
export class ExecPlugin {
  readonly #exec: ExecEntry;
  readonly #cluster: ClusterEntry;
  #credential: PluginCredential | undefined;
  #running: Promise<PluginCredential> | undefined;

  /** All clients of a process share one, so that the user logs in once. */
  static for(exec: ExecEntry, cluster: ClusterEntry): ExecPlugin {
    const key = JSON.stringify([exec, cluster]);
    const plugin = plugins.get(key) ?? new ExecPlugin(exec, cluster);
    plugins.set(key, plugin);
    return plugin;
  }

  private constructor(exec: ExecEntry, cluster: ClusterEntry) {
    this.#exec = exec;
    this.#cluster = cluster;
  }

  async credential(): Promise<PluginCredential> {
    if (this.#credential && Date.now() < this.#credential.expiresAt) return this.#credential;
    this.#running ??= this.#run().finally(() => {
      this.#running = undefined;
    });
    try {
      this.#credential = await this.#running;
      return this.#credential;
    } catch (cause) {
      throw new Error(`the credential plugin ${this.#exec.command ?? ""} failed: ${messageOf(cause)}`, { cause });
    }
  }

  forget(): void {
    this.#credential = undefined;
  }

  async #run(): Promise<PluginCredential> {
    const { apiVersion = "", command, args = [], env = [], interactiveMode, installHint } = this.#exec;
    if (!command) throw new Error("exec has no command");
    if (!VERSIONS.includes(apiVersion)) throw new Error(`exec.apiVersion is not ${VERSIONS.join(" or ")}`);
    const interactive = interactiveMode !== "Never" && isatty(0);
    if (interactiveMode === "Always" && !interactive) throw new Error("it needs a terminal on standard input");

    const cluster = this.#exec.provideClusterInfo ? clusterInfo(this.#cluster) : undefined;
    const child = spawn(command, args, {
      env: {
        ...process.env,
        ...Object.fromEntries(env.map(({ name, value = "" }) => [name, value])),
        KUBERNETES_EXEC_INFO: JSON.stringify({ kind: "ExecCredential", apiVersion, spec: { cluster, interactive } }),
      },
      stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
    });
    const [[code, signal], output] = await Promise.all([once(child, "close"), child.stdout.toArray()]).catch(
      (error) => {
        throw new Error([messageOf(error), installHint?.replace(/\s+/g, " ").trim()].filter(Boolean).join(". "));
      },
    );
    if (code !== 0) throw new Error(`it ended with ${signal ?? `the status ${code}`}`);
    return credentialIn(Buffer.concat(output).toString(), apiVersion);
  }
}

function clusterInfo({ "certificate-authority": caFile, extensions, ...rest }: ClusterEntry): object {
  return {
    ...rest,
    ...(caFile && { "certificate-authority-data": readFileSync(caFile, "base64") }),
    config: extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
  };
}

function credentialIn(output: string, apiVersion: string): PluginCredential {
  const printed = jsonIn(output);
  if (!isRecord(printed) || (printed.apiVersion ?? apiVersion) !== apiVersion || !isRecord(printed.status))
    throw new Error(`it printed no ExecCredential of ${apiVersion}`);
  const { status } = printed;
  const [token, cert, key, expiry] = ["token", "clientCertificateData", "clientKeyData", "expirationTimestamp"].map(
    (field) => (typeof status[field] === "string" && status[field]) || undefined,
  );
  if (!token && !(cert && key)) throw new Error("it printed neither a token nor a certificate with its key");
  return { token, cert, key, expiresAt: expiry ? Date.parse(expiry) : Number.POSITIVE_INFINITY };
}
