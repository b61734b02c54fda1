import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { delimiter, join, resolve } from "node:path";
import { isRecord } from "../../util/values.ts";
import { type ClusterEntry, type ConfigFile, readConfigFile, type UserEntry } from "./file.ts";

/** kubectl's `--kubeconfig` and `--context`. */
export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
}

/** The cluster, user and namespace that kubectl would use. */
export interface Target {
  /** The kubeconfig files that were read, and the context in use. A pod's ServiceAccount has neither. */
  files: string[];
  context?: string;
  server: URL;
  cluster: ClusterEntry;
  user: UserEntry;
  namespace: string;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/** Merges the files by kubectl's rule: the first to set `current-context`, or to have an entry of some name, wins. */
export function chooseTarget(choice: ClusterChoice, account = SERVICE_ACCOUNT): Target {
  const { paths, found } = readFiles(choice);
  const first = <T>(pick: (file: ConfigFile) => T | undefined): T | undefined =>
    [...found.values()].map(pick).find((value) => value !== undefined);
  const pod = podTarget(account);

  const name = choice.context || first((file) => file["current-context"]);
  if (!name && pod) return pod;
  if (found.size === 0) throw new Error(`there is no kubeconfig at ${paths.join(" or ")}: set KUBECONFIG`);
  const files = [...found.keys()];
  const lacks = (what: string): Error => new Error(`the kubeconfig ${files.join(delimiter)} has no ${what}`);
  if (!name) throw lacks("current-context: set one, or give --context");

  const context = first((file) => file.contexts?.get(name));
  if (!context) throw lacks(`context "${name}"`);
  const cluster = first((file) => file.clusters?.get(context.cluster ?? ""));
  if (!cluster?.server) throw lacks(`cluster "${context.cluster ?? ""}" with a server, for the context "${name}"`);
  const server = serverUrl(cluster.server, name);
  const isSecure = server.protocol === "https:";
  const user = first((file) => file.users?.get(context.user ?? ""));
  if (!user && context.user && isSecure) throw lacks(`user "${context.user}", for the context "${name}"`);

  const fault = contradictionIn(cluster, user ?? {});
  if (fault) throw new Error(`the kubeconfig's context "${name}" has ${fault}`);
  const namespace = context.namespace ?? pod?.namespace ?? "default";
  // kubectl sends no credential over plain HTTP.
  return { files, context: name, server, cluster, user: isSecure ? (user ?? {}) : impersonationOf(user), namespace };
}

/** The fields that say whom a user acts as. */
export function impersonationOf(user: UserEntry = {}): UserEntry {
  return Object.fromEntries(Object.entries(user).filter(([field]) => /^as($|-)/.test(field)));
}

/** Only the file that `--kubeconfig` names must exist. */
function readFiles({ kubeconfig }: ClusterChoice): { paths: string[]; found: Map<string, ConfigFile> } {
  const { KUBECONFIG, HOME, USERPROFILE } = process.env;
  const listed = kubeconfig ? [kubeconfig] : KUBECONFIG ? KUBECONFIG.split(delimiter).filter(Boolean) : undefined;
  const paths = (listed ?? [join(HOME || USERPROFILE || "", ".kube", "config")]).map((path) => resolve(path));
  const found = new Map<string, ConfigFile>();
  // A pod's user may have no right to look into the image's home folder.
  for (const path of listed ? paths : paths.filter(existsSync)) {
    try {
      found.set(path, readConfigFile(path));
    } catch (error) {
      const isMissing = error instanceof Error && isRecord(error.cause) && error.cause.code === "ENOENT";
      if (kubeconfig || !isMissing) throw error;
    }
  }
  return { paths, found };
}

function podTarget(account: string): Target | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, POD_NAMESPACE } = process.env;
  const [tokenFile, namespaceFile] = [join(account, "token"), join(account, "namespace")];
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    files: [],
    server: new URL(server),
    cluster: { server, "certificate-authority": join(account, "ca.crt") },
    user: { tokenFile },
    namespace: POD_NAMESPACE || (existsSync(namespaceFile) && readFileSync(namespaceFile, "utf8").trim()) || "default",
  };
}

/** kubectl takes a bare `HOST:PORT` for plain HTTP. */
function serverUrl(server: string, context: string): URL {
  const url = URL.parse(server.includes("://") ? server : `http://${server}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Error(`the kubeconfig's context "${context}" has a server that is no http or https URL`);
}

const EXCLUSIVE: [keyof (ClusterEntry & UserEntry), keyof (ClusterEntry & UserEntry)][] = [
  ["certificate-authority", "certificate-authority-data"],
  ["certificate-authority", "insecure-skip-tls-verify"],
  ["certificate-authority-data", "insecure-skip-tls-verify"],
  ["client-certificate", "client-certificate-data"],
  ["client-key", "client-key-data"],
  ["token", "username"],
  ["exec", "auth-provider"],
];

/** What kubectl refuses, since it would have to guess which field is meant. */
function contradictionIn(cluster: ClusterEntry, user: UserEntry): string | undefined {
  const all = { ...cluster, ...user };
  const both = EXCLUSIVE.find((pair) => pair.every((field) => all[field]));
  if (both) return `both ${both.join(" and ")}`;
  const hasKey = user["client-key"] || user["client-key-data"];
  if ((user["client-certificate"] || user["client-certificate-data"]) && !hasKey)
    return "a client-certificate without a client-key";
  if (!user.as && (user["as-uid"] || user["as-groups"]?.length || Object.keys(user["as-user-extra"] ?? {}).length))
    return "as-groups, as-uid or as-user-extra without as";
  return undefined;
}
