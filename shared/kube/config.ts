import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { messageOf } from "./errors.ts";

export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
}

/** How another program reaches the same cluster as the same user. `kubeconfig` is a value for `KUBECONFIG`. */
export type ClusterAccess =
  { kubeconfig: string; context?: string } | { server: string; caFile: string; tokenFile: string };

/** Loads the named file, or else `KUBECONFIG`, the user's own file or the pod's ServiceAccount. */
export function loadKubeConfig({ kubeconfig, context }: ClusterChoice = {}): KubeConfig {
  const config = new KubeConfig();
  try {
    if (kubeconfig) config.loadFromFile(kubeconfig);
    else config.loadFromDefault();
  } catch (error) {
    // A parser quotes the lines around its fault, and those may hold a credential.
    throw new Error(`cannot read the kubeconfig: ${messageOf(error).split("\n")[0]}`);
  }
  if (context) config.setCurrentContext(context);
  if (!config.getCurrentCluster()) {
    throw new Error(`the kubeconfig has no context "${config.getCurrentContext() ?? ""}" with a cluster`);
  }
  return config;
}

/** `config` is what `loadKubeConfig` made of `choice`. */
export function accessOf(config: KubeConfig, choice: ClusterChoice): ClusterAccess {
  const tokenFile: string | undefined = config.getCurrentUser()?.authProvider?.config?.tokenFile;
  const { server = "", caFile } = config.getCurrentCluster() ?? {};
  if (tokenFile && caFile) return { server, caFile, tokenFile };
  const files = choice.kubeconfig || process.env.KUBECONFIG || join(homedir(), ".kube", "config");
  const absolute = files.split(delimiter).flatMap((file) => (file ? [resolve(file)] : []));
  return { kubeconfig: absolute.join(delimiter), context: config.getCurrentContext() };
}
