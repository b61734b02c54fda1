import type { FunctionDef } from "../../shared/api/define.ts";
import { FUNCTION_EXTENSION, identityOf, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { type AdmissionPolicy, unchanged, userOf } from "../../shared/api/policy.ts";
import { BROKER, Settings } from "../../shared/api/settings.ts";
import { Broker, PingSource, Trigger } from "../../shared/knative/kinds.ts";
import { clusterKind } from "../../shared/kube/kinds.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { manifest, resourceRule } from "./manifest.ts";
import { type InstallOptions, settingIn } from "./options.ts";

const API_VERSION = "admissionregistration.k8s.io/v1";
const Policy = clusterKind(API_VERSION, "ValidatingAdmissionPolicy");
const Binding = clusterKind(API_VERSION, "ValidatingAdmissionPolicyBinding");
export const POLICY_KINDS = [Policy, Binding];

const ACCOUNT_PREFIX = userOf("");
const FOR_FUNCTIONS = {
  namespaces: { matchLabels: { "kubernetes.io/metadata.name": SYSTEM_NAMESPACE } },
  when: { "from-a-function": `request.userInfo.username.startsWith('${ACCOUNT_PREFIX}')` },
  variables: { caller: `request.userInfo.username.substring(${ACCOUNT_PREFIX.length})` },
};

/** RBAC lets a function patch its Trigger and write PingSources. These keep it from aiming either anywhere else. */
export function eventingPolicies(options: InstallOptions): Manifest[] {
  const sink = "object.spec.sink";
  const triggers: AdmissionPolicy = {
    ...FOR_FUNCTIONS,
    name: identityOf("triggers"),
    match: [{ kind: Trigger, on: ["UPDATE"] }],
    rules: {
      "a function may change only its Trigger's filters": ["broker", "brokerRef", "subscriber", "delivery"]
        .map((field) => unchanged(`spec.?${field}`))
        .join(" && "),
    },
  };
  const alarms: AdmissionPolicy = {
    ...FOR_FUNCTIONS,
    name: identityOf("alarms"),
    match: [{ kind: PingSource, on: ["CREATE", "UPDATE", "DELETE"] }],
    rules: {
      "a function may write only its own alarms":
        "request.name == variables.caller + '-catch-up' || request.name.startsWith(variables.caller + '-alarm-')",
      "an alarm must go to its own function, through lull's Broker": `request.operation == 'DELETE' || (${[
        `!has(${sink}.uri)`,
        `${sink}.ref.apiVersion == '${Broker.apiVersion}'`,
        `${sink}.ref.kind == '${Broker.kind}'`,
        `${sink}.ref.name == '${settingIn(options, BROKER)}'`,
        `${sink}.ref.?namespace.orValue('${SYSTEM_NAMESPACE}') == '${SYSTEM_NAMESPACE}'`,
        `size(object.spec.ceOverrides.extensions) == 1`,
        `object.spec.ceOverrides.extensions.${FUNCTION_EXTENSION} == variables.caller`,
      ].join(" && ")})`,
    },
  };
  return [triggers, alarms].flatMap(policyAndBinding);
}

export function policiesOf({ policies }: FunctionDef, { settings }: InstallOptions): Manifest[] {
  return policies?.(new Settings(settings)).flatMap(policyAndBinding) ?? [];
}

function policyAndBinding(policy: AdmissionPolicy): Manifest[] {
  const { name, match, namespaces = {}, when, forEach, variables, rules } = policy;
  const named = (expressions?: Record<string, string>): object[] | undefined =>
    expressions && Object.entries(expressions).map(([name, expression]) => ({ name, expression }));
  const spec = {
    failurePolicy: "Fail",
    paramKind: forEach && { apiVersion: forEach.kind.apiVersion, kind: forEach.kind.kind },
    matchConstraints: {
      // These two are defaults, stated so that a second apply finds nothing to change.
      matchPolicy: "Equivalent",
      objectSelector: {},
      namespaceSelector: namespaces,
      resourceRules: match.map(({ kind, on, subresources }) => resourceRule(kind, on, subresources)),
    },
    matchConditions: named(when),
    variables: named(variables),
    validations: Object.entries(rules).map(([message, expression]) => ({ expression, message })),
  };
  const paramRef = forEach && { selector: forEach.labels ?? {}, parameterNotFoundAction: "Allow" };
  return [
    manifest(Policy, { name }, { spec }),
    manifest(Binding, { name }, { spec: { policyName: name, paramRef, validationActions: ["Deny"] } }),
  ];
}
