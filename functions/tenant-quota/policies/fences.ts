import { runtime } from "lull";
import {
  ClusterRole,
  ClusterRoleBinding,
  groupOf,
  LimitRange,
  Namespace,
  NetworkPolicy,
  ResourceQuota,
  RoleBinding,
  ServiceAccount,
} from "lull/kinds";
import { type AdmissionPolicy, PROTECTED_NAMESPACES, type Settings, unchanged } from "lull/schema";
import { ACCESS_PREFIX } from "../access/people.ts";
import { bindingNameOf } from "../gateway/install.ts";
import {
  CLAIM_ANNOTATION,
  ENVIRONMENT_LABEL,
  GATEWAY_NAMESPACE,
  GATEWAY_POD_SECURITY,
  PLUGINS_LABEL,
} from "../labels.ts";
import { Tenant } from "../tenant/api.ts";
import { BY_LULL, hasTenantOwner, keeps, listOf, MAPS, mapOn } from "./cel.ts";

/* RBAC cannot limit a right to some names or to most namespaces. These policies do that for the function's account. */

const on: AdmissionPolicy["match"][number]["on"] = ["CREATE", "UPDATE", "DELETE"];
const EITHER = "(object == null ? oldObject : object)";

/** Says whether a request leaves these fields of a copy alone. lull takes its owner reference off a copy anywhere. */
function detaches(fields: string[]): string {
  const kept = fields.map((field) => unchanged(`?${field}`));
  return `(object != null && ${hasTenantOwner("oldObject")} && ${kept.join(" && ")})`;
}

/** Says whether a namespace is protected and has no claim. lull must be able to release one that has. */
function isClosed(namespace: string, settings: Settings): string {
  const names = ["default", runtime.SYSTEM_NAMESPACE, ...settings.get(PROTECTED_NAMESPACES)];
  const isProtected = [
    "variables.name.matches('^(kube|knative)-')",
    `variables.name in ${listOf(names)}`,
    `'${PLUGINS_LABEL}' in ${mapOn(namespace, "labels")}`,
  ];
  const isClaimed = [
    `'${CLAIM_ANNOTATION}' in ${mapOn(namespace, "annotations")}`,
    `'${ENVIRONMENT_LABEL}' in ${mapOn(namespace, "labels")}`,
  ];
  return `(${isProtected.join(" || ")}) && !(${isClaimed.join(" || ")})`;
}

function namespaces(settings: Settings): AdmissionPolicy {
  const otherLabels = (map: string): string => `variables.${map}.filter(key, key != '${PLUGINS_LABEL}')`;
  const isSecure = Object.entries(GATEWAY_POD_SECURITY).map(
    ([key, level]) => `variables.labels[?'${key}'].orValue('') == '${level}'`,
  );
  const onlyLabels = [
    keeps("labels", `(${otherLabels("labels")} + ${otherLabels("oldLabels")})`),
    unchanged("metadata.?annotations"),
    unchanged("metadata.?ownerReferences"),
  ];
  return {
    name: "lull-tenant-quota-namespaces",
    match: [{ kind: Namespace, on }],
    when: BY_LULL,
    variables: { ...MAPS, name: `${EITHER}.metadata.name` },
    rules: {
      "tenant-quota may not write a protected namespace": `variables.name == '${GATEWAY_NAMESPACE}' || !(${isClosed("oldObject", settings)})`,
      [`tenant-quota may only make ${GATEWAY_NAMESPACE}, and set its label ${PLUGINS_LABEL}`]: `variables.name != '${GATEWAY_NAMESPACE}' || (object != null && (oldObject == null ? ${isSecure.join(" && ")} : ${onlyLabels.join(" && ")}))`,
    },
  };
}

function contents(settings: Settings): AdmissionPolicy {
  const isGateways = `request.kind.kind in ${listOf([ServiceAccount.kind, RoleBinding.kind])}`;
  return {
    name: "lull-tenant-quota-contents",
    match: [
      ...[ResourceQuota, LimitRange, NetworkPolicy, RoleBinding].map((kind) => ({ kind, on })),
      { kind: ServiceAccount, on: ["UPDATE"] },
    ],
    when: BY_LULL,
    variables: { name: "request.namespace" },
    rules: {
      "tenant-quota may not write in a protected namespace": `(variables.name == '${GATEWAY_NAMESPACE}' ? ${isGateways} : !(${isClosed("namespaceObject", settings)})) || ${detaches(["spec", "subjects", "imagePullSecrets"])}`,
    },
  };
}

const isGatewayBinding = [
  `variables.name.startsWith('${bindingNameOf("")}')`,
  `(object == null || (object.roleRef.name.startsWith('lull-gateway') && object.?subjects.orValue([]).all(each, each.kind == 'ServiceAccount' && each.?namespace.orValue('') == '${GATEWAY_NAMESPACE}')))`,
].join(" && ");
const isAccess = `variables.name.startsWith('${ACCESS_PREFIX}')`;

const bindings: AdmissionPolicy = {
  name: "lull-tenant-quota-bindings",
  match: [ClusterRoleBinding, RoleBinding].map((kind) => ({ kind, on })),
  when: BY_LULL,
  variables: { name: `${EITHER}.metadata.?name.orValue('')`, place: "request.?namespace.orValue('')" },
  rules: {
    "tenant-quota may write only the bindings of gateways and of tenants' people": [
      `(${isGatewayBinding})`,
      // Only a RoleBinding may give `admin` or `edit`.
      `(${isAccess} && (variables.place == '' ? ${EITHER}.roleRef.name == variables.name : variables.place != '${GATEWAY_NAMESPACE}'))`,
      detaches(["subjects"]),
    ].join(" || "),
  },
};

const roles: AdmissionPolicy = {
  name: "lull-tenant-quota-roles",
  match: [{ kind: ClusterRole, on }],
  when: BY_LULL,
  variables: { name: `${EITHER}.metadata.?name.orValue('')` },
  rules: {
    "tenant-quota may write only the roles of tenants' people, with rules for its own kinds": `${isAccess} && (object == null || object.?rules.orValue([]).all(rule, rule.?apiGroups.orValue([]) == ['${groupOf(Tenant)}']))`,
  },
};

export function fencePolicies(settings: Settings): AdmissionPolicy[] {
  return [namespaces(settings), contents(settings), bindings, roles];
}
