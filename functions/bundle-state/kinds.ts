import {
  CertificateSigningRequest,
  ConfigMap,
  DaemonSet,
  Deployment,
  Ingress,
  Job,
  type Kind,
  metadataOf,
  Pod,
  Secret,
  Service,
  StatefulSet,
} from "lull/kinds";

/** Each kind of member, as it is read, with its array in the status. */
export const MEMBER_KINDS = [
  { array: "podStatuses", kind: Pod },
  { array: "serviceStatuses", kind: Service },
  { array: "configMapStatuses", kind: metadataOf(ConfigMap) },
  { array: "secretStatuses", kind: metadataOf(Secret) },
  { array: "deploymentStatuses", kind: Deployment },
  { array: "daemonSetStatuses", kind: DaemonSet },
  { array: "statefulSetStatuses", kind: StatefulSet },
  { array: "jobStatuses", kind: Job },
  { array: "ingressStatuses", kind: Ingress },
  { array: "csrStatuses", kind: CertificateSigningRequest },
] as const;

export type ArrayName = (typeof MEMBER_KINDS)[number]["array"];

export const ALL_KINDS: Kind[] = MEMBER_KINDS.map(({ kind }) => kind);
