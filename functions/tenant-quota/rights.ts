import {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  CustomResourceDefinition,
  crdNameOf,
  Deployment,
  IngressClass,
  LimitRange,
  Namespace,
  NetworkPolicy,
  Node,
  type RbacRule,
  ResourceQuota,
  RoleBinding,
  Service,
  ServiceAccount,
} from "../../shared/index.ts";
import { TenantResourceQuota } from "./budget/api.ts";
import { Environment } from "./environment/api.ts";
import { TenantGateway } from "./gateway/api.ts";
import { GATEWAY_ROLE, LEADER_ROLE } from "./gateway/install.ts";
import { TenantNetworkPolicy } from "./isolation/api.ts";
import { GATEWAY_NAMESPACE } from "./labels.ts";
import { Tenant } from "./tenant/api.ts";

/** Adopting an object changes its ownerReferences, and that takes the right to delete it. */
const WRITE = ["create", "patch", "delete"];

export const RIGHTS: RbacRule[] = [
  ...[Tenant, Environment, TenantNetworkPolicy, TenantGateway].map((kind) => ({
    kind,
    subresource: "finalizers",
    verbs: ["update"],
  })),
  ...[TenantResourceQuota, TenantNetworkPolicy].map((kind) => ({ kind, verbs: WRITE })),
  ...[Environment, TenantGateway].map((kind) => ({ kind, verbs: ["patch", "delete"] })),
  { kind: CustomResourceDefinition, verbs: ["get"], names: [crdNameOf(TenantGateway)] },

  ...[Namespace, NetworkPolicy].map((kind) => ({ kind, verbs: ["get", "list", ...WRITE] })),
  ...[ResourceQuota, LimitRange, IngressClass].map((kind) => ({ kind, verbs: ["list", ...WRITE] })),
  { kind: ServiceAccount, verbs: ["get", "patch"] },
  { kind: Node, verbs: ["list"] },

  ...[ServiceAccount, RoleBinding, ConfigMap, Deployment, Service].map((kind) => ({
    kind,
    verbs: ["get", "list", ...WRITE],
    namespace: GATEWAY_NAMESPACE,
  })),
  { kind: ClusterRoleBinding, verbs: ["get", "list", ...WRITE] },
  { kind: ClusterRole, verbs: ["bind"], names: [GATEWAY_ROLE] },
  { kind: ClusterRole, verbs: ["bind"], names: [LEADER_ROLE], namespace: GATEWAY_NAMESPACE },
];
