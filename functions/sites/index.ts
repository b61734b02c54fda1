import { ConfigMap, Deployment, defineFunction, NODE_EVENTS, Node, Pod, Service } from "../../shared/index.ts";
import { ruleFor } from "./admission.ts";
import { EDeployment } from "./deployment/api.ts";
import { faultsOf as deploymentFaults, imageFaults } from "./deployment/faults.ts";
import { deploymentRoot } from "./deployment/index.ts";
import { NodeGroup } from "./group/api.ts";
import { faultsOf as groupFaults } from "./group/faults.ts";
import { groupRoot } from "./group/index.ts";
import { CLUSTER_DOMAIN, HOSTS_NAMESPACE } from "./hosts/api.ts";
import { hostsRoot } from "./hosts/index.ts";
import { hostsRoute } from "./hosts/route.ts";
import { leftoversRoot } from "./leftovers/index.ts";
import { members } from "./members.ts";
import { warningsOf } from "./supported.ts";
import { NodeUnit } from "./unit/api.ts";
import { faultsOf as unitFaults } from "./unit/faults.ts";
import { unitRoot } from "./unit/index.ts";

export const sites = defineFunction({
  name: "sites",
  roots: [unitRoot, groupRoot, deploymentRoot, hostsRoot, leftoversRoot],
  members,
  routes: [hostsRoute],
  admission: [
    ruleFor(NodeUnit, unitFaults, warningsOf),
    ruleFor(NodeGroup, groupFaults, warningsOf),
    ruleFor(EDeployment, (root) => [...deploymentFaults(root), ...imageFaults(root)]),
  ],
  rights: [
    { kind: Node, verbs: ["get", "list", "patch"] },
    { kind: NodeUnit, verbs: ["create"] },
    { kind: NodeUnit, subresource: "finalizers", verbs: ["update"] },
    { kind: EDeployment, subresource: "finalizers", verbs: ["update"] },
    { kind: Deployment, verbs: ["get", "list", "create", "patch", "delete"] },
    { kind: Service, verbs: ["list"] },
    { kind: Pod, verbs: ["list"] },
    { kind: ConfigMap, verbs: ["get", "list", "create", "patch"], namespaceFrom: HOSTS_NAMESPACE },
  ],
  settings: [NODE_EVENTS, HOSTS_NAMESPACE, CLUSTER_DOMAIN],
  canary: { kind: EDeployment, spec: { selector: { matchLabels: { app: "lull-canary" } }, template: {} } },
  replaces: {
    name: "SuperEdge",
    programs: /^(site|apps)-manager(-d)?$/,
    stop: "scale site-manager and apps-manager to 0",
  },
});
