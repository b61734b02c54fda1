import { Namespace } from "lull/kinds";
import { type AdmissionPolicy, callerMay, type Settings, unchanged } from "lull/schema";
import { TENANT_ACCESS } from "../access/feature.ts";
import { SELF_SERVE } from "../access/people.ts";
import { Environment } from "../environment/api.ts";
import { TENANT_LABEL } from "../labels.ts";
import { Tenant } from "../tenant/api.ts";
import { keeps, MAPS, mapOn } from "./cel.ts";

const NAME = "lull-self-service";
const EVERY_WRITE: AdmissionPolicy["match"] = [{ kind: Environment, on: ["CREATE", "UPDATE", "DELETE"] }];
/** Whoever lacks the platform's right is judged, so the policies hold however that caller came by a lesser one. */
const BY_TENANT = { "from-a-tenant": `!${callerMay("patch", Environment)}` };

const LULL_KEYS = (map: string): string => `variables.${map}.filter(key, key.startsWith('lull.dev/'))`;
const isSame = (path: string): string => `(oldObject == null ? !object.${path}.hasValue() : ${unchanged(path)})`;
const onWrite = (rule: string): string => `object == null || (${rule})`;
const onUpdate = (rule: string): string => `request.operation != 'UPDATE' || (${rule})`;

const rules: AdmissionPolicy = {
  name: NAME,
  match: EVERY_WRITE,
  when: BY_TENANT,
  // `spec.tenant` is immutable.
  variables: { ...MAPS, tenant: "(object == null ? oldObject : object).spec.tenant" },
  rules: {
    "only an admin of the tenant in spec.tenant may write this Environment": callerMay(
      SELF_SERVE,
      Tenant,
      "variables.tenant",
    ),
    "spec.namespace must begin with the tenant's name and a hyphen":
      "request.operation != 'CREATE' || object.spec.namespace.startsWith(variables.tenant + '-')",
    "a tenant's admin cannot change spec.namespace, since the former namespace would be left without a quota": onUpdate(
      unchanged("spec.namespace"),
    ),
    "a tenant's admin cannot set spec.namespaceMetadata": onWrite(isSame("spec.?namespaceMetadata")),
    "a tenant's admin cannot change finalizers, owners, or the labels and annotations under lull.dev/": onWrite(
      [
        isSame("metadata.?finalizers"),
        isSame("metadata.?ownerReferences"),
        keeps("labels", `(${LULL_KEYS("labels")} + ${LULL_KEYS("oldLabels")})`),
        keeps("annotations", `(${LULL_KEYS("annotations")} + ${LULL_KEYS("oldAnnotations")})`),
      ].join(" && "),
    ),
    "a tenant's admin can change spec.deletePolicy only to delNamespace": onUpdate(
      `${unchanged("spec.deletePolicy")} || object.spec.deletePolicy == 'delNamespace'`,
    ),
    "a tenant's admin can delete an Environment only with its namespace, which needs spec.deletePolicy delNamespace and a namespace that lull may delete":
      "object != null || !oldObject.?status.?namespace.hasValue() || (oldObject.spec.deletePolicy == 'delNamespace' && oldObject.status.?deletable.orValue(false))",
  },
};

const newNamespaces: AdmissionPolicy = {
  name: `${NAME}-namespaces`,
  match: [{ kind: Environment, on: ["CREATE"] }],
  when: {
    // This is asked for every namespace, so the cheap condition is the policy's own.
    "is-related": `params.metadata.name.startsWith(object.spec.tenant + '-')`,
  },
  forEach: { kind: Namespace },
  variables: {
    isPlatform: callerMay("patch", Environment),
    owner: `${mapOn("params", "labels")}[?'${TENANT_LABEL}'].orValue('')`,
  },
  rules: {
    "spec.namespace exists already, and a tenant's admin cannot adopt a namespace":
      "params.metadata.name != object.spec.namespace || variables.isPlatform",
    "spec.namespace begins with the name of another tenant": `size(variables.owner) <= size(object.spec.tenant) || !object.spec.namespace.startsWith(variables.owner + '-') || variables.isPlatform`,
  },
};

/** The roles that lull made stay when the setting is turned off, so this takes their effect away. */
const closed: AdmissionPolicy = {
  name: NAME,
  match: EVERY_WRITE,
  when: { ...BY_TENANT, "has-a-role": callerMay(SELF_SERVE, Environment) },
  rules: { [`self-service is off, since ${TENANT_ACCESS.name} is not true`]: "false" },
};

export function selfServicePolicies(settings: Settings): AdmissionPolicy[] {
  return settings.get(TENANT_ACCESS) ? [rules, newNamespaces] : [closed];
}
