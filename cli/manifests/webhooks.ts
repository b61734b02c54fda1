import { isApi } from "../../shared/api/crd.ts";
import { rootKinds } from "../../shared/api/define.ts";
import { inSystem, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { ROOT_SELECTOR } from "../../shared/api/settings.ts";
import { includesKind, type Manifest } from "../../shared/kube/objects.ts";
import { isEmptySelector, type Selector } from "../../shared/kube/selectors.ts";
import { CONFIGURATION_KINDS } from "../../shared/server/admission/ca-bundles.ts";
import { ADMISSION, WEBHOOKS } from "../../shared/server/admission/names.ts";
import { WEBHOOK_TIMEOUT_SECONDS } from "../../shared/server/admission/routes.ts";
import { type Webhook, webhooksOf } from "../../shared/server/admission/webhooks.ts";
import { groupBy } from "../../shared/util/values.ts";
import { manifest, resourceRule } from "./manifest.ts";
import { type InstallOptions, settingIn } from "./options.ts";
import { caInjection } from "./tls.ts";

/** While admission hangs, a write of one of Kubernetes' own kinds waits this long for each webhook. */
const BYSTANDER_TIMEOUT_SECONDS = 3;

/** Skips updates that leave the spec alone, so that finalizers and labels can change while admission is down. */
const SPEC_CHANGES = {
  name: "spec-changes",
  expression:
    "request.operation != 'UPDATE' || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec",
};

/** How the API server reaches a route of the admission server, which fills in the `caBundle` itself. */
export function clientConfig(path: string, { admissionPort }: InstallOptions): object {
  return { service: { ...inSystem(ADMISSION), path, port: admissionPort } };
}

export function webhookConfigurations(options: InstallOptions): Manifest[] {
  const metadata = { name: WEBHOOKS, annotations: caInjection(options) };
  return [...groupBy(webhooksOf(options.functions), ({ phase }) => phase)].map(([phase, hooks]) =>
    manifest(CONFIGURATION_KINDS[phase], metadata, { webhooks: hooks.map((hook) => webhook(hook, options)) }),
  );
}

/** The API server then does not call for an unselected root, which can so be written while admission is down. */
function objectSelectorOf({ kind, rules, wakes }: Webhook, options: InstallOptions): Selector | undefined {
  const roots = settingIn(options, ROOT_SELECTOR);
  if (!isEmptySelector(roots) && includesKind(options.functions.flatMap(rootKinds), kind)) return roots;
  return rules.length === 1 && !wakes ? rules[0]?.selector : undefined;
}

function webhook(hook: Webhook, options: InstallOptions): object {
  const { name, phase, kind, on, rules, wakes } = hook;
  const failsOpen = rules.every(({ failOpen }) => failOpen);
  return {
    name,
    admissionReviewVersions: ["v1"],
    clientConfig: clientConfig(`/admission/${phase}/${name}`, options),
    rules: [resourceRule(kind, on)],
    // lull must be able to start while its own admission is down.
    namespaceSelector: {
      matchExpressions: [{ key: "kubernetes.io/metadata.name", operator: "NotIn", values: [SYSTEM_NAMESPACE] }],
    },
    objectSelector: objectSelectorOf(hook, options),
    matchConditions: isApi(kind) && !wakes ? [SPEC_CHANGES] : undefined,
    failurePolicy: failsOpen ? "Ignore" : "Fail",
    sideEffects: wakes ? "NoneOnDryRun" : "None",
    timeoutSeconds: failsOpen && !isApi(kind) ? BYSTANDER_TIMEOUT_SECONDS : WEBHOOK_TIMEOUT_SECONDS,
  };
}
