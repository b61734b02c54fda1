import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { messageOf } from "./errors.ts";

export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
}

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
