import { Ingress, IngressClass } from "lull/kinds";
import type { AdmissionPolicy } from "lull/schema";
import { MADE_AS_ANNOTATION, TENANT_LABEL } from "../labels.ts";
import { NO_TENANT, SHARED_ANNOTATION } from "./api.ts";
import { controllerOfClass } from "./deployment.ts";
import { CLASS_ANNOTATION } from "./ingress.ts";

/** nginx goes by the field, and by the annotation only if the field is absent. */
function hasClass(ingress: string): string {
  const annotation = `${ingress}.metadata.?annotations[?'${CLASS_ANNOTATION}'].orValue('')`;
  return `${ingress}.?spec.?ingressClassName.orValue(${annotation}) == params.metadata.name`;
}

const pathsOf = (rule: string): string => `${rule}.?http.?paths.orValue([])`;
const tlsOf = (ingress: string): string => `${ingress}.spec.?tls.orValue([])`;
const TENANT = `params.metadata.?labels[?'${TENANT_LABEL}']`;

/** Each of these is true if an update claims nothing that the stored Ingress did not. */
const CLAIMS_NO_MORE = [
  `object.spec.?rules == oldObject.spec.?rules || object.spec.?rules.orValue([]).all(rule,
    variables.oldRules.exists(old, old.?host == rule.?host) && ${pathsOf("rule")}.all(path,
      variables.oldRules.exists(old, old.?host == rule.?host &&
        ${pathsOf("old")}.exists(each, each.?path == path.?path && each.?pathType == path.?pathType))))`,
  "!has(object.spec.defaultBackend) || has(oldObject.spec.defaultBackend)",
  `${tlsOf("object")}.all(tls, ${tlsOf("oldObject")}.exists(old, old.?hosts == tls.?hosts) ||
    (has(tls.hosts) && tls.hosts.all(host, ${tlsOf("oldObject")}.exists(old, host in old.?hosts.orValue([])))))`,
  // nginx's annotations can add hosts, turn a path into a pattern, and divert another Ingress's traffic.
  `object.metadata.?annotations.orValue({}).all(key, !key.startsWith('nginx.ingress.kubernetes.io/') ||
    oldObject.metadata.?annotations[?key] == object.metadata.?annotations[?key])`,
];

/**
 * Keeps other tenants' Ingresses off a gateway. It runs once for each IngressClass, which says whose gateway it is.
 * nginx's own namespace selector is no use here, since it would also drop the foreign Ingresses that are served today.
 */
export const ingressPolicy: AdmissionPolicy = {
  name: "lull-gateway-ingresses",
  match: [{ kind: Ingress, on: ["CREATE", "UPDATE"] }],
  forEach: { kind: IngressClass },
  when: {
    "has-the-class": hasClass("object"),
    // A class that lull made and that has lost its label is closed to all, until a pass restores the label.
    "is-a-gateways-class": `params.spec.controller.startsWith('${controllerOfClass("")}') && (${TENANT}.hasValue() || params.metadata.?annotations[?'${MADE_AS_ANNOTATION}'].hasValue())`,
    "is-not-shared": `${TENANT}.orValue('') != '${NO_TENANT}' && params.metadata.?annotations[?'${SHARED_ANNOTATION}'].orValue('') != 'true'`,
  },
  variables: {
    isOwn: `${TENANT}.hasValue() && namespaceObject.metadata.?labels[?'${TENANT_LABEL}'] == ${TENANT}`,
    isStored: `oldObject != null && ${hasClass("oldObject")}`,
    oldRules: "oldObject.spec.?rules.orValue([])",
  },
  rules: {
    "this class's gateway takes only Ingresses from its own tenant's namespaces: use a gateway of this namespace's tenant, or a shared one":
      "variables.isOwn || variables.isStored",
    "this Ingress is on another tenant's gateway, so it may not gain a host, a path or an nginx annotation": `variables.isOwn || !variables.isStored || ${CLAIMS_NO_MORE.map((each) => `(${each.replace(/\s+/g, " ")})`).join(" && ")}`,
  },
};
