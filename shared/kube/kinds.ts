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

/** Names a kind whose objects are in namespaces. The plural is guessed unless it is given. */
export function namespacedKind<T = Obj>(apiVersion: string, kind: string, plural = guessedPlural(kind)): Kind<T> {
  return { apiVersion, kind, plural, namespaced: true };
}

/** Names a kind whose objects are in no namespace. */
export function clusterKind<T = Obj>(apiVersion: string, kind: string, plural = guessedPlural(kind)): Kind<T> {
  return { apiVersion, kind, plural, namespaced: false };
}

/** Gives the same kind, to be read without its spec, status or data. */
export function metadataOf(kind: Kind<unknown>): Kind {
  return { ...(kind as Kind), metadataOnly: true };
}

export type ConfigMap = Raw<k8s.V1ConfigMap>;
/** The kind ConfigMap, and the type of its objects. */
export const ConfigMap = namespacedKind<ConfigMap>("v1", "ConfigMap");
export type LimitRange = Raw<k8s.V1LimitRange>;
/** The kind LimitRange, and the type of its objects. */
export const LimitRange = namespacedKind<LimitRange>("v1", "LimitRange");
export type Pod = Raw<k8s.V1Pod>;
/** The kind Pod, and the type of its objects. */
export const Pod = namespacedKind<Pod>("v1", "Pod");
export type ResourceQuota = Raw<k8s.V1ResourceQuota>;
/** The kind ResourceQuota, and the type of its objects. */
export const ResourceQuota = namespacedKind<ResourceQuota>("v1", "ResourceQuota");
export type Secret = Raw<k8s.V1Secret>;
/** The kind Secret, and the type of its objects. */
export const Secret = namespacedKind<Secret>("v1", "Secret");
export type Service = Raw<k8s.V1Service>;
/** The kind Service, and the type of its objects. */
export const Service = namespacedKind<Service>("v1", "Service");
export type ServiceAccount = Raw<k8s.V1ServiceAccount>;
/** The kind ServiceAccount, and the type of its objects. */
export const ServiceAccount = namespacedKind<ServiceAccount>("v1", "ServiceAccount");
/** The kind that RBAC names for impersonating a group. No such object is stored. */
export const Group = clusterKind("v1", "Group");
export type Namespace = Raw<k8s.V1Namespace>;
/** The kind Namespace, and the type of its objects. */
export const Namespace = clusterKind<Namespace>("v1", "Namespace");
export type Node = Raw<k8s.V1Node>;
/** The kind Node, and the type of its objects. */
export const Node = clusterKind<Node>("v1", "Node");
export type Event = Raw<k8s.CoreV1Event>;
/** The kind Event, and the type of its objects. */
export const Event = namespacedKind<Event>("v1", "Event");

export type DaemonSet = Raw<k8s.V1DaemonSet>;
/** The kind DaemonSet, and the type of its objects. */
export const DaemonSet = namespacedKind<DaemonSet>("apps/v1", "DaemonSet");
export type Deployment = Raw<k8s.V1Deployment>;
/** The kind Deployment, and the type of its objects. */
export const Deployment = namespacedKind<Deployment>("apps/v1", "Deployment");
export type ReplicaSet = Raw<k8s.V1ReplicaSet>;
/** The kind ReplicaSet, and the type of its objects. */
export const ReplicaSet = namespacedKind<ReplicaSet>("apps/v1", "ReplicaSet");
export type StatefulSet = Raw<k8s.V1StatefulSet>;
/** The kind StatefulSet, and the type of its objects. */
export const StatefulSet = namespacedKind<StatefulSet>("apps/v1", "StatefulSet");
export type Job = Raw<k8s.V1Job>;
/** The kind Job, and the type of its objects. */
export const Job = namespacedKind<Job>("batch/v1", "Job");

export type EndpointSlice = Raw<k8s.V1EndpointSlice>;
/** The kind EndpointSlice, and the type of its objects. */
export const EndpointSlice = namespacedKind<EndpointSlice>("discovery.k8s.io/v1", "EndpointSlice");
export type Ingress = Raw<k8s.V1Ingress>;
/** The kind Ingress, and the type of its objects. */
export const Ingress = namespacedKind<Ingress>(NETWORKING, "Ingress");
export type IngressClass = Raw<k8s.V1IngressClass>;
/** The kind IngressClass, and the type of its objects. */
export const IngressClass = clusterKind<IngressClass>(NETWORKING, "IngressClass");
export type NetworkPolicy = Raw<k8s.V1NetworkPolicy>;
/** The kind NetworkPolicy, and the type of its objects. */
export const NetworkPolicy = namespacedKind<NetworkPolicy>(NETWORKING, "NetworkPolicy");

export type ClusterRole = Raw<k8s.V1ClusterRole>;
/** The kind ClusterRole, and the type of its objects. */
export const ClusterRole = clusterKind<ClusterRole>(RBAC, "ClusterRole");
export type ClusterRoleBinding = Raw<k8s.V1ClusterRoleBinding>;
/** The kind ClusterRoleBinding, and the type of its objects. */
export const ClusterRoleBinding = clusterKind<ClusterRoleBinding>(RBAC, "ClusterRoleBinding");
export type Role = Raw<k8s.V1Role>;
/** The kind Role, and the type of its objects. */
export const Role = namespacedKind<Role>(RBAC, "Role");
export type RoleBinding = Raw<k8s.V1RoleBinding>;
/** The kind RoleBinding, and the type of its objects. */
export const RoleBinding = namespacedKind<RoleBinding>(RBAC, "RoleBinding");

export type CertificateSigningRequest = Raw<k8s.V1CertificateSigningRequest>;
/** The kind CertificateSigningRequest, and the type of its objects. */
export const CertificateSigningRequest = clusterKind<CertificateSigningRequest>(
  "certificates.k8s.io/v1",
  "CertificateSigningRequest",
);
export type Lease = Raw<k8s.V1Lease>;
/** The kind Lease, and the type of its objects. */
export const Lease = namespacedKind<Lease>("coordination.k8s.io/v1", "Lease");
export type CustomResourceDefinition = Raw<k8s.V1CustomResourceDefinition>;
/** The kind CustomResourceDefinition, and the type of its objects. */
export const CustomResourceDefinition = clusterKind<CustomResourceDefinition>(
  "apiextensions.k8s.io/v1",
  "CustomResourceDefinition",
);
export type TokenReview = Raw<k8s.V1TokenReview>;
export const TokenReview = clusterKind<TokenReview>("authentication.k8s.io/v1", "TokenReview");
export type SubjectAccessReview = Raw<k8s.V1SubjectAccessReview>;
export const SubjectAccessReview = clusterKind<SubjectAccessReview>("authorization.k8s.io/v1", "SubjectAccessReview");
export type MutatingWebhookConfiguration = Raw<k8s.V1MutatingWebhookConfiguration>;
/** The kind MutatingWebhookConfiguration, and the type of its objects. */
export const MutatingWebhookConfiguration = clusterKind<MutatingWebhookConfiguration>(
  "admissionregistration.k8s.io/v1",
  "MutatingWebhookConfiguration",
);
export type ValidatingWebhookConfiguration = Raw<k8s.V1ValidatingWebhookConfiguration>;
/** The kind ValidatingWebhookConfiguration, and the type of its objects. */
export const ValidatingWebhookConfiguration = clusterKind<ValidatingWebhookConfiguration>(
  "admissionregistration.k8s.io/v1",
  "ValidatingWebhookConfiguration",
);
