import {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  Deployment,
  IngressClass,
  type Manifest,
  Namespace,
  Pod,
  type RbacRule,
  RoleBinding,
  Service,
  ServiceAccount,
} from "../../../shared/index.ts";
import { GATEWAY_NAMESPACE } from "../labels.ts";
import { TenantGateway } from "./api.ts";

export const GATEWAY_ROLE = "lull-gateway";
export const LEADER_ROLE = "lull-gateway-leader";

const WATCH = ["get", "list", "watch"];
const MANAGE = ["get", "list", "create", "patch", "delete"];
const LOCK = ["get", "create", "update"];

function role(name: string, rules: [group: string, resources: string[], verbs: string[]][]): Manifest {
  return {
    apiVersion: ClusterRole.apiVersion,
    kind: ClusterRole.kind,
    metadata: { name },
    rules: rules.map(([group, resources, verbs]) => ({ apiGroups: [group], resources, verbs })),
  };
}

/** The install has the roles that gateways are bound to, and the namespace in which they run. */
export const GATEWAY_MANIFESTS: Manifest[] = [
  { apiVersion: Namespace.apiVersion, kind: Namespace.kind, metadata: { name: GATEWAY_NAMESPACE } },
  role(GATEWAY_ROLE, [
    ["", ["namespaces"], ["get"]],
    ["", ["configmaps", "pods", "secrets", "endpoints", "services"], WATCH],
    ["discovery.k8s.io", ["endpointslices"], WATCH],
    ["networking.k8s.io", ["ingresses", "ingressclasses"], WATCH],
    ["networking.k8s.io", ["ingresses/status"], ["update"]],
    ["", ["events"], ["create", "patch"]],
  ]),
  role(LEADER_ROLE, [
    ["", ["configmaps"], LOCK],
    ["coordination.k8s.io", ["leases"], LOCK],
  ]),
];

/** These rules stand in for `owns`, which would let the function write workloads in every namespace. */
export const GATEWAY_RBAC: RbacRule[] = [
  ...[IngressClass, ClusterRoleBinding].map((kind) => ({ kind, verbs: MANAGE })),
  ...[ServiceAccount, RoleBinding, ConfigMap, Deployment, Service].map((kind) => ({
    kind,
    verbs: MANAGE,
    namespace: GATEWAY_NAMESPACE,
  })),
  { kind: Pod, verbs: ["list"], namespace: GATEWAY_NAMESPACE },
  { kind: TenantGateway, subresource: "finalizers", verbs: ["update"] },
  { kind: ClusterRole, verbs: ["bind"], names: [GATEWAY_ROLE] },
  { kind: ClusterRole, verbs: ["bind"], names: [LEADER_ROLE], namespace: GATEWAY_NAMESPACE },
];

export function bindingNameOf(gateway: string): string {
  return `${GATEWAY_ROLE}:${gateway}`;
}
