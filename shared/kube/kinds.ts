import type * as k8s from "@kubernetes/client-node";
import type { Kind, Obj, Raw } from "./objects.ts";

export function namespacedKind<T = Obj>(apiVersion: string, kind: string, plural: string): Kind<T> {
  return { apiVersion, kind, plural, namespaced: true };
}

export function clusterKind<T = Obj>(apiVersion: string, kind: string, plural: string): Kind<T> {
  return { apiVersion, kind, plural, namespaced: false };
}

/** The same kind, read without its spec, status or data. */
export function metadataOf(kind: Kind<unknown>): Kind {
  return { ...(kind as Kind), metadataOnly: true };
}

export type ConfigMap = Raw<k8s.V1ConfigMap>;
export const ConfigMap: Kind<ConfigMap> = namespacedKind("v1", "ConfigMap", "configmaps");
export type LimitRange = Raw<k8s.V1LimitRange>;
export const LimitRange: Kind<LimitRange> = namespacedKind("v1", "LimitRange", "limitranges");
export type Pod = Raw<k8s.V1Pod>;
export const Pod: Kind<Pod> = namespacedKind("v1", "Pod", "pods");
export type ResourceQuota = Raw<k8s.V1ResourceQuota>;
export const ResourceQuota: Kind<ResourceQuota> = namespacedKind("v1", "ResourceQuota", "resourcequotas");
export type Secret = Raw<k8s.V1Secret>;
export const Secret: Kind<Secret> = namespacedKind("v1", "Secret", "secrets");
export type Service = Raw<k8s.V1Service>;
export const Service: Kind<Service> = namespacedKind("v1", "Service", "services");
export type ServiceAccount = Raw<k8s.V1ServiceAccount>;
export const ServiceAccount: Kind<ServiceAccount> = namespacedKind("v1", "ServiceAccount", "serviceaccounts");
export type Namespace = Raw<k8s.V1Namespace>;
export const Namespace: Kind<Namespace> = clusterKind("v1", "Namespace", "namespaces");
export type Node = Raw<k8s.V1Node>;
export const Node: Kind<Node> = clusterKind("v1", "Node", "nodes");
export type Event = Raw<k8s.CoreV1Event>;
export const Event: Kind<Event> = namespacedKind("v1", "Event", "events");

export type DaemonSet = Raw<k8s.V1DaemonSet>;
export const DaemonSet: Kind<DaemonSet> = namespacedKind("apps/v1", "DaemonSet", "daemonsets");
export type Deployment = Raw<k8s.V1Deployment>;
export const Deployment: Kind<Deployment> = namespacedKind("apps/v1", "Deployment", "deployments");
export type ReplicaSet = Raw<k8s.V1ReplicaSet>;
export const ReplicaSet: Kind<ReplicaSet> = namespacedKind("apps/v1", "ReplicaSet", "replicasets");
export type StatefulSet = Raw<k8s.V1StatefulSet>;
export const StatefulSet: Kind<StatefulSet> = namespacedKind("apps/v1", "StatefulSet", "statefulsets");
export type Job = Raw<k8s.V1Job>;
export const Job: Kind<Job> = namespacedKind("batch/v1", "Job", "jobs");

export type Ingress = Raw<k8s.V1Ingress>;
export const Ingress: Kind<Ingress> = namespacedKind("networking.k8s.io/v1", "Ingress", "ingresses");
export type IngressClass = Raw<k8s.V1IngressClass>;
export const IngressClass: Kind<IngressClass> = clusterKind("networking.k8s.io/v1", "IngressClass", "ingressclasses");
export type NetworkPolicy = Raw<k8s.V1NetworkPolicy>;
export const NetworkPolicy: Kind<NetworkPolicy> = namespacedKind(
  "networking.k8s.io/v1",
  "NetworkPolicy",
  "networkpolicies",
);

export type ClusterRole = Raw<k8s.V1ClusterRole>;
export const ClusterRole: Kind<ClusterRole> = clusterKind(
  "rbac.authorization.k8s.io/v1",
  "ClusterRole",
  "clusterroles",
);
export type ClusterRoleBinding = Raw<k8s.V1ClusterRoleBinding>;
export const ClusterRoleBinding: Kind<ClusterRoleBinding> = clusterKind(
  "rbac.authorization.k8s.io/v1",
  "ClusterRoleBinding",
  "clusterrolebindings",
);
export type Role = Raw<k8s.V1Role>;
export const Role: Kind<Role> = namespacedKind("rbac.authorization.k8s.io/v1", "Role", "roles");
export type RoleBinding = Raw<k8s.V1RoleBinding>;
export const RoleBinding: Kind<RoleBinding> = namespacedKind(
  "rbac.authorization.k8s.io/v1",
  "RoleBinding",
  "rolebindings",
);

export type CertificateSigningRequest = Raw<k8s.V1CertificateSigningRequest>;
export const CertificateSigningRequest: Kind<CertificateSigningRequest> = clusterKind(
  "certificates.k8s.io/v1",
  "CertificateSigningRequest",
  "certificatesigningrequests",
);
export type Lease = Raw<k8s.V1Lease>;
export const Lease: Kind<Lease> = namespacedKind("coordination.k8s.io/v1", "Lease", "leases");
export type CustomResourceDefinition = Raw<k8s.V1CustomResourceDefinition>;
export const CustomResourceDefinition: Kind<CustomResourceDefinition> = clusterKind(
  "apiextensions.k8s.io/v1",
  "CustomResourceDefinition",
  "customresourcedefinitions",
);
export type TokenReview = Raw<k8s.V1TokenReview>;
export const TokenReview: Kind<TokenReview> = clusterKind("authentication.k8s.io/v1", "TokenReview", "tokenreviews");
export type SubjectAccessReview = Raw<k8s.V1SubjectAccessReview>;
export const SubjectAccessReview: Kind<SubjectAccessReview> = clusterKind(
  "authorization.k8s.io/v1",
  "SubjectAccessReview",
  "subjectaccessreviews",
);
export type MutatingWebhookConfiguration = Raw<k8s.V1MutatingWebhookConfiguration>;
export const MutatingWebhookConfiguration: Kind<MutatingWebhookConfiguration> = clusterKind(
  "admissionregistration.k8s.io/v1",
  "MutatingWebhookConfiguration",
  "mutatingwebhookconfigurations",
);
export type ValidatingWebhookConfiguration = Raw<k8s.V1ValidatingWebhookConfiguration>;
export const ValidatingWebhookConfiguration: Kind<ValidatingWebhookConfiguration> = clusterKind(
  "admissionregistration.k8s.io/v1",
  "ValidatingWebhookConfiguration",
  "validatingwebhookconfigurations",
);
