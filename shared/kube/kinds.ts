import type * as k8s from "@kubernetes/client-node";
import type { Kind, Obj, Raw } from "./objects.ts";

const NETWORKING = "networking.k8s.io/v1";
const RBAC = "rbac.authorization.k8s.io/v1";

/** Guesses a kind's plural as Knative's ApiServerSource does, which never asks the API server. */
export function guessedPlural(kind: string): string {
  const name = kind.toLowerCase();
  if (name.endsWith("s")) return `${name}es`;
  return name.endsWith("y") ? `${name.slice(0, -1)}ies` : `${name}s`;
}

export function namespacedKind<T = Obj>(apiVersion: string, kind: string, plural = guessedPlural(kind)): Kind<T> {
  return { apiVersion, kind, plural, namespaced: true };
}

export function clusterKind<T = Obj>(apiVersion: string, kind: string, plural = guessedPlural(kind)): Kind<T> {
  return { apiVersion, kind, plural, namespaced: false };
}

/** The same kind, read without its spec, status or data. */
export function metadataOf(kind: Kind<unknown>): Kind {
  return { ...(kind as Kind), metadataOnly: true };
}

export type ConfigMap = Raw<k8s.V1ConfigMap>;
export const ConfigMap = namespacedKind<ConfigMap>("v1", "ConfigMap");
export type LimitRange = Raw<k8s.V1LimitRange>;
export const LimitRange = namespacedKind<LimitRange>("v1", "LimitRange");
export type Pod = Raw<k8s.V1Pod>;
export const Pod = namespacedKind<Pod>("v1", "Pod");
export type ResourceQuota = Raw<k8s.V1ResourceQuota>;
export const ResourceQuota = namespacedKind<ResourceQuota>("v1", "ResourceQuota");
export type Secret = Raw<k8s.V1Secret>;
export const Secret = namespacedKind<Secret>("v1", "Secret");
export type Service = Raw<k8s.V1Service>;
export const Service = namespacedKind<Service>("v1", "Service");
export type ServiceAccount = Raw<k8s.V1ServiceAccount>;
export const ServiceAccount = namespacedKind<ServiceAccount>("v1", "ServiceAccount");
/** No group is stored. RBAC names this kind for impersonation. */
export const Group = clusterKind("v1", "Group");
export type Namespace = Raw<k8s.V1Namespace>;
export const Namespace = clusterKind<Namespace>("v1", "Namespace");
export type Node = Raw<k8s.V1Node>;
export const Node = clusterKind<Node>("v1", "Node");
export type Event = Raw<k8s.CoreV1Event>;
export const Event = namespacedKind<Event>("v1", "Event");

export type DaemonSet = Raw<k8s.V1DaemonSet>;
export const DaemonSet = namespacedKind<DaemonSet>("apps/v1", "DaemonSet");
export type Deployment = Raw<k8s.V1Deployment>;
export const Deployment = namespacedKind<Deployment>("apps/v1", "Deployment");
export type ReplicaSet = Raw<k8s.V1ReplicaSet>;
export const ReplicaSet = namespacedKind<ReplicaSet>("apps/v1", "ReplicaSet");
export type StatefulSet = Raw<k8s.V1StatefulSet>;
export const StatefulSet = namespacedKind<StatefulSet>("apps/v1", "StatefulSet");
export type Job = Raw<k8s.V1Job>;
export const Job = namespacedKind<Job>("batch/v1", "Job");

export type EndpointSlice = Raw<k8s.V1EndpointSlice>;
export const EndpointSlice = namespacedKind<EndpointSlice>("discovery.k8s.io/v1", "EndpointSlice");
export type Ingress = Raw<k8s.V1Ingress>;
export const Ingress = namespacedKind<Ingress>(NETWORKING, "Ingress");
export type IngressClass = Raw<k8s.V1IngressClass>;
export const IngressClass = clusterKind<IngressClass>(NETWORKING, "IngressClass");
export type NetworkPolicy = Raw<k8s.V1NetworkPolicy>;
export const NetworkPolicy = namespacedKind<NetworkPolicy>(NETWORKING, "NetworkPolicy");

export type ClusterRole = Raw<k8s.V1ClusterRole>;
export const ClusterRole = clusterKind<ClusterRole>(RBAC, "ClusterRole");
export type ClusterRoleBinding = Raw<k8s.V1ClusterRoleBinding>;
export const ClusterRoleBinding = clusterKind<ClusterRoleBinding>(RBAC, "ClusterRoleBinding");
export type Role = Raw<k8s.V1Role>;
export const Role = namespacedKind<Role>(RBAC, "Role");
export type RoleBinding = Raw<k8s.V1RoleBinding>;
export const RoleBinding = namespacedKind<RoleBinding>(RBAC, "RoleBinding");

export type CertificateSigningRequest = Raw<k8s.V1CertificateSigningRequest>;
export const CertificateSigningRequest = clusterKind<CertificateSigningRequest>(
  "certificates.k8s.io/v1",
  "CertificateSigningRequest",
);
export type Lease = Raw<k8s.V1Lease>;
export const Lease = namespacedKind<Lease>("coordination.k8s.io/v1", "Lease");
export type CustomResourceDefinition = Raw<k8s.V1CustomResourceDefinition>;
export const CustomResourceDefinition = clusterKind<CustomResourceDefinition>(
  "apiextensions.k8s.io/v1",
  "CustomResourceDefinition",
);
export type TokenReview = Raw<k8s.V1TokenReview>;
export const TokenReview = clusterKind<TokenReview>("authentication.k8s.io/v1", "TokenReview");
export type SubjectAccessReview = Raw<k8s.V1SubjectAccessReview>;
export const SubjectAccessReview = clusterKind<SubjectAccessReview>("authorization.k8s.io/v1", "SubjectAccessReview");
export type MutatingWebhookConfiguration = Raw<k8s.V1MutatingWebhookConfiguration>;
export const MutatingWebhookConfiguration = clusterKind<MutatingWebhookConfiguration>(
  "admissionregistration.k8s.io/v1",
  "MutatingWebhookConfiguration",
);
export type ValidatingWebhookConfiguration = Raw<k8s.V1ValidatingWebhookConfiguration>;
export const ValidatingWebhookConfiguration = clusterKind<ValidatingWebhookConfiguration>(
  "admissionregistration.k8s.io/v1",
  "ValidatingWebhookConfiguration",
);
