import { Command, Option } from "commander";
import type { FunctionDef } from "../../../shared/api/define.ts";
import { inSystem } from "../../../shared/api/install.ts";
import { type Env, LOG_LEVEL, Settings } from "../../../shared/api/settings.ts";
import { KnativeService } from "../../../shared/knative/kinds.ts";
import type { Deployment } from "../../../shared/kube/kinds.ts";
import type { ClusterChoice } from "../../../shared/kube/kubeconfig/target.ts";
import type { Reader } from "../../../shared/kube/reader.ts";
import type { Client } from "../../../shared/reconcile/client.ts";
import { createClient } from "../../../shared/server/runtime.ts";
import { mountedCharts } from "./mounted-charts.ts";

export interface ClusterFlags extends ClusterChoice {
  namespace?: string;
  output?: "json" | "yaml";
}

/** A connection with the user's own credentials. */
export interface Connection extends Client {
  /** Names the context in use, so that a further client keeps it if `current-context` changes. */
  choice: ClusterChoice;
  /** The namespace from `-n`, or else the context's. */
  namespace: string;
}

/** A command for a running cluster, with kubectl's flags. */
export function clusterCommand(name: string): Command {
  return new Command(name)
    .option("--kubeconfig <file>", "the kubeconfig to use")
    .option("--context <name>", "its context to use")
    .option("-n, --namespace <name>", "the namespace (default: the context's)")
    .addOption(new Option("-o, --output <format>", "print JSON or YAML").choices(["json", "yaml"]));
}

export function connect({ kubeconfig, context, namespace }: ClusterFlags): Connection {
  const client = createClient({ name: "cli" }, new Settings({ [LOG_LEVEL.name]: "silent" }), { kubeconfig, context });
  const { target } = client.rest.config;
  return { ...client, choice: { kubeconfig, context: target.context }, namespace: namespace || target.namespace };
}

/** Connects for a command that writes, and names the context and the server on standard error. */
export function connectToWrite(flags: ClusterFlags): Connection {
  const connection = connect(flags);
  connection.rest.config.announce();
  return connection;
}

/** The settings for running a function's code here: this shell's, under those that its Service sets or mounts. */
export async function environmentOf(fn: FunctionDef, read: Reader): Promise<Env> {
  const service = await read.get(KnativeService, inSystem(fn.name));
  const installed = settingsSetBy(service);
  const environment = { ...process.env, ...installed, [LOG_LEVEL.name]: "silent" };
  return { ...environment, ...(service && (await mountedCharts(service, installed, environment, read))) };
}

/** Gives the settings of a function's Service, or of the admission server's Deployment. */
export function settingsSetBy(workload: KnativeService | Deployment | undefined): Record<string, string> {
  const env = workload?.spec?.template.spec?.containers[0]?.env ?? [];
  return Object.fromEntries(
    env.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value.replaceAll("$$", "$")]])),
  );
}
