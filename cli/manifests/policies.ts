import { FUNCTION_EXTENSION, identityOf, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { BROKER } from "../../shared/api/settings.ts";
import { Broker, PingSource, Trigger } from "../../shared/knative/kinds.ts";
import { clusterKind } from "../../shared/kube/kinds.ts";
import type { Kind, Manifest } from "../../shared/kube/objects.ts";
import { manifest, resourceRule } from "./manifest.ts";
import { type InstallOptions, settingIn } from "./options.ts";

const API_VERSION = "admissionregistration.k8s.io/v1";
const Policy = clusterKind(API_VERSION, "ValidatingAdmissionPolicy");
const Binding = clusterKind(API_VERSION, "ValidatingAdmissionPolicyBinding");
const ACCOUNT_PREFIX = `system:serviceaccount:${SYSTEM_NAMESPACE}:${identityOf("")}`;

/** RBAC lets a function patch its Trigger and write PingSources. These keep it from aiming either anywhere else. */
export function eventingPolicies(options: InstallOptions): Manifest[] {
  const same = (field: string): string => `object.spec.?${field} == oldObject.spec.?${field}`;
  const sink = "object.spec.sink";
  return [
    ...policy("lull-triggers", Trigger, ["UPDATE"], {
      "a function may change only its Trigger's filters": ["broker", "brokerRef", "subscriber", "delivery"]
        .map(same)
        .join(" && "),
    }),
    ...policy("lull-alarms", PingSource, ["CREATE", "UPDATE", "DELETE"], {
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
    }),
  ];
}

/** A policy for the functions' ServiceAccounts. `rules` has each CEL expression under the message for its breach. */
function policy(name: string, kind: Kind<unknown>, operations: string[], rules: Record<string, string>): Manifest[] {
  const spec = {
    failurePolicy: "Fail",
    matchConstraints: {
      // These two are defaults, stated so that a second apply finds nothing to change.
      matchPolicy: "Equivalent",
      objectSelector: {},
      namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": SYSTEM_NAMESPACE } },
      resourceRules: [resourceRule(kind, operations)],
    },
    matchConditions: [
      { name: "from-a-function", expression: `request.userInfo.username.startsWith('${ACCOUNT_PREFIX}')` },
    ],
    variables: [{ name: "caller", expression: `request.userInfo.username.substring(${ACCOUNT_PREFIX.length})` }],
    validations: Object.entries(rules).map(([message, expression]) => ({ expression, message })),
  };
  return [
    manifest(Policy, { name }, { spec }),
    manifest(Binding, { name }, { spec: { policyName: name, validationActions: ["Deny"] } }),
  ];
}
