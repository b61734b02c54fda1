import type { FunctionDef } from "../../api/define.ts";
import { patch, type Write } from "../../api/writes.ts";
import {
  CustomResourceDefinition,
  MutatingWebhookConfiguration,
  ValidatingWebhookConfiguration,
} from "../../kube/kinds.ts";
import { crdNameOf, type Kind, type Obj } from "../../kube/objects.ts";
import { WEBHOOKS } from "./names.ts";
import { convertedApis, type Phase, webhooksOf } from "./webhooks.ts";

/** An object that tells the API server which CAs to trust for the admission server. */
export interface CaBundleTarget {
  kind: Kind;
  name: string;
}

export const CONFIGURATION_KINDS: Record<Phase, Kind> = {
  mutate: MutatingWebhookConfiguration,
  validate: ValidatingWebhookConfiguration,
};

export function caBundleTargets(functions: FunctionDef[]): CaBundleTarget[] {
  const phases = new Set(webhooksOf(functions).map(({ phase }) => phase));
  return [
    ...[...phases].map((phase) => ({ kind: CONFIGURATION_KINDS[phase], name: WEBHOOKS })),
    ...convertedApis(functions).map((api) => ({ kind: CustomResourceDefinition, name: crdNameOf(api) })),
  ];
}

/** Lists the webhooks of a CRD or a webhook configuration, each with its JSON Pointer. */
export function webhooksIn(object: Obj): { at: string; clientConfig?: { caBundle?: string } }[] {
  const conversion = (object as CustomResourceDefinition).spec?.conversion?.webhook;
  if (conversion) return [{ at: "/spec/conversion/webhook", ...conversion }];
  const { webhooks = [] } = object as ValidatingWebhookConfiguration;
  return webhooks.map((webhook, i) => ({ at: `/webhooks/${i}`, ...webhook }));
}

/** The write that gives each of an object's webhooks this `caBundle`, if any lacks it. */
export function bundleWrite(kind: Kind, object: Obj, caBundle: string): Write | undefined {
  const steps = webhooksIn(object)
    .filter(({ clientConfig }) => clientConfig?.caBundle !== caBundle)
    .map(({ at }) => ({ op: "add", path: `${at}/clientConfig/caBundle`, value: caBundle }));
  return steps.length > 0 ? patch(kind, object, steps) : undefined;
}
