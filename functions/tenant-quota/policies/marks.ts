import { LimitRange, Namespace, NetworkPolicy, ResourceQuota, RoleBinding, withLabelKeys } from "lull/kinds";
import { type AdmissionPolicy, callerMay, unchanged } from "lull/schema";
import { ACCESS_PREFIX } from "../access/people.ts";
import { Environment } from "../environment/api.ts";
import {
  CLAIM_ANNOTATION,
  DELETABLE_ANNOTATION,
  ENVIRONMENT_LABEL,
  KEPT_ANNOTATIONS,
  MADE_AS_ANNOTATION,
  MEMBERSHIP_LABELS,
  PLUGINS_LABEL,
} from "../labels.ts";
import { METADATA_FIELDS } from "../namespace-metadata.ts";
import { hasTenantOwner, keeps, listOf, MAPS, mapOn } from "./cel.ts";

/*
 * A role in a namespace can allow changes to the Namespace itself, and to what lull put in it. These policies ask for a
 * cluster-wide right in its place, since a repair would come only after the tenant had made use of the change.
 */

const NEEDS_PLATFORM = "needs the right to patch all Environments";

const keptKeys = METADATA_FIELDS.map((field) =>
  keeps(field, `variables.oldAnnotations[?'${KEPT_ANNOTATIONS[field]}'].orValue('').split(',')`),
);

export const namespaceMarks: AdmissionPolicy = {
  name: "lull-namespace-marks",
  // Both subresources can change metadata too.
  match: [{ kind: Namespace, on: ["CREATE", "UPDATE", "DELETE"], subresources: ["status", "finalize"] }],
  variables: {
    ...MAPS,
    isClaimed: `'${ENVIRONMENT_LABEL}' in variables.oldLabels || '${CLAIM_ANNOTATION}' in variables.oldAnnotations`,
    keepsMarks: [
      keeps("labels", listOf([...MEMBERSHIP_LABELS, PLUGINS_LABEL])),
      keeps("annotations", listOf([CLAIM_ANNOTATION, DELETABLE_ANNOTATION, ...Object.values(KEPT_ANNOTATIONS)])),
    ].join(" && "),
    isPlatform: callerMay("patch", Environment),
    mayEditAll: `${callerMay("patch", Namespace)} || ${callerMay("update", Namespace)}`,
  },
  rules: {
    [`changing lull's labels, annotations or owners on an Environment's namespace ${NEEDS_PLATFORM}`]: `object == null || !variables.isClaimed || (variables.keepsMarks && ${unchanged("metadata.?ownerReferences")}) || variables.isPlatform`,
    [`changing what namespaceMetadata keeps on a namespace ${NEEDS_PLATFORM}`]: `object == null || !variables.isClaimed || (${keptKeys.join(" && ")}) || variables.isPlatform`,
    "setting lull's labels or annotations on a namespace needs the right to patch all namespaces":
      "object == null || variables.keepsMarks || variables.isPlatform || variables.mayEditAll",
    // Without its finalizer, a deleted namespace would leave its Pods running.
    "deleting or finalizing an Environment's namespace needs the right to delete all namespaces": `!variables.isClaimed || (object != null && ${unchanged("?spec.?finalizers")}) || ${callerMay("delete", Namespace)}`,
  },
};

function isChild(object: string): string {
  const isQuota = `request.kind.kind in ${listOf([ResourceQuota.kind, LimitRange.kind])}`;
  return [
    hasTenantOwner(object),
    `'${MADE_AS_ANNOTATION}' in ${mapOn(object, "annotations")}`,
    // lull takes back an ownerless one that has its labels.
    `(${isQuota} && '${ENVIRONMENT_LABEL}' in ${mapOn(object, "labels")})`,
    `(${object} != null && ${object}.metadata.?name.orValue('').startsWith('${ACCESS_PREFIX}'))`,
  ].join(" || ");
}

function mayEverywhere(verb: string): string {
  const resource = "group(request.resource.group).resource(request.resource.resource)";
  return `authorizer.${resource}.subresource(request.?subResource.orValue('')).check(${verb}).allowed()`;
}

const WRITES = ["CREATE", "UPDATE", "DELETE"] as const;

export const childMarks: AdmissionPolicy = {
  name: "lull-namespace-children",
  match: [
    // The API server admits a Pod by a ResourceQuota's status.
    { kind: ResourceQuota, on: [...WRITES], subresources: ["status"] },
    ...[LimitRange, NetworkPolicy, RoleBinding].map((kind) => ({ kind, on: [...WRITES] })),
  ],
  namespaces: withLabelKeys(ENVIRONMENT_LABEL),
  when: { "has-marks": `${isChild("oldObject")} || ${isChild("object")}` },
  rules: {
    "this object is lull's, or has lull's marks, so writing it needs a right in all namespaces": `${mayEverywhere("request.operation.lowerAscii()")} || (request.operation == 'UPDATE' && ${mayEverywhere("'patch'")})`,
  },
};
