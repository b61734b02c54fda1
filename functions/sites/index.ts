import { defineFunction, defineSetting } from "lull";
import { ConfigMap, Node, Pod, Service } from "lull/kinds";
import { NODE_EVENTS, parseBoolean } from "lull/schema";
import { EDeployment } from "./deployment/api.ts";
import { deploymentRoot } from "./deployment/index.ts";
import { groupRoot } from "./group/index.ts";
import { CLUSTER_DOMAIN, HOSTS_NAMESPACE } from "./hosts/api.ts";
import { hostsRoot } from "./hosts/index.ts";
import { hostsRoute } from "./hosts/route.ts";
import { leftoversRoot } from "./leftovers/index.ts";
import { NodeUnit } from "./unit/api.ts";
import { unitRoot } from "./unit/index.ts";

const EDEPLOYMENTS = defineSetting("LULL_EDEPLOYMENTS", "true", parseBoolean);

export const sites = defineFunction({
  name: "sites",
  roots: [unitRoot, groupRoot, deploymentRoot, hostsRoot, leftoversRoot],
  routes: [hostsRoute],
  rbac: [
    { kind: Node, verbs: ["get", "list", "patch"] },
    { kind: NodeUnit, verbs: ["create"] },
    { kind: NodeUnit, subresource: "finalizers", verbs: ["update"] },
    { kind: Service, verbs: ["list"] },
    { kind: Pod, verbs: ["list"] },
    // On a strict cluster, giving a restored ConfigMap its owner needs `delete`.
    { kind: ConfigMap, verbs: ["get", "list", "create", "patch", "delete"], namespace: HOSTS_NAMESPACE },
  ],
  settings: [NODE_EVENTS, HOSTS_NAMESPACE, CLUSTER_DOMAIN],
  features: [{ name: "edeployments", setting: EDEPLOYMENTS, kinds: [EDeployment] }],
  replaces: {
    name: "SuperEdge",
    programs: /^(site|apps)-manager(-d)?$/,
    stop: "scale the Deployment site-manager to 0, and delete the DaemonSet apps-manager",
  },
});
