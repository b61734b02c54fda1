import type { Feature, RbacRule } from "lull";
import {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  CustomResourceDefinition,
  crdNameOf,
  Deployment,
  Ingress,
  IngressClass,
  type Manifest,
  Namespace,
  Pod,
  RoleBinding,
  Service,
  ServiceAccount,
} from "lull/kinds";
import { GATEWAY_NAMESPACE, GATEWAY_POD_SECURITY } from "../labels.ts";
import { GATEWAYS, TenantGateway } from "./api.ts";
import { Gateway, GatewayClass } from "./kinds.ts";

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
const GATEWAY_MANIFESTS: Manifest[] = [
  {
    apiVersion: Namespace.apiVersion,
    kind: Namespace.kind,
    metadata: { name: GATEWAY_NAMESPACE, labels: GATEWAY_POD_SECURITY },
  },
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
const GATEWAY_RBAC: RbacRule[] = [
  // A Tenant's finalizer deletes its gateways.
  { kind: TenantGateway, verbs: ["delete"] },
  { kind: CustomResourceDefinition, verbs: ["get"], names: [crdNameOf(TenantGateway)] },
  ...[IngressClass, ClusterRoleBinding].map((kind) => ({ kind, verbs: MANAGE })),
  ...[ServiceAccount, RoleBinding, ConfigMap, Deployment, Service, Gateway].map((kind) => ({
    kind,
    verbs: MANAGE,
    namespace: GATEWAY_NAMESPACE,
  })),
  { kind: Ingress, verbs: ["list"] },
  { kind: GatewayClass, verbs: ["get"] },
  { kind: Pod, verbs: ["list"], namespace: GATEWAY_NAMESPACE },
  { kind: TenantGateway, subresource: "finalizers", verbs: ["update"] },
  { kind: ClusterRole, verbs: ["bind"], names: [GATEWAY_ROLE] },
  { kind: ClusterRole, verbs: ["bind"], names: [LEADER_ROLE], namespace: GATEWAY_NAMESPACE },
];

export const gateways: Feature = {
  name: "gateways",
  setting: GATEWAYS,
  kinds: [TenantGateway],
  rbac: GATEWAY_RBAC,
  manifests: GATEWAY_MANIFESTS,
};

export function bindingNameOf(gateway: string): string {
  return `${GATEWAY_ROLE}:${gateway}`;
}
