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

/** The write that gives each of an object's webhooks this `caBundle`, if any lacks it. */
export function bundleWrite(kind: Kind, object: Obj, caBundle: string): Write | undefined {
  const conversion = (object as CustomResourceDefinition).spec?.conversion?.webhook;
  const webhooks = (object as ValidatingWebhookConfiguration).webhooks ?? [];
  const places = conversion
    ? [{ at: "/spec/conversion/webhook", ...conversion }]
    : webhooks.map((webhook, i) => ({ at: `/webhooks/${i}`, ...webhook }));
  const steps = places
    .filter(({ clientConfig }) => clientConfig?.caBundle !== caBundle)
    .map(({ at }) => ({ op: "add", path: `${at}/clientConfig/caBundle`, value: caBundle }));
  return steps.length > 0 ? patch(kind, object, steps) : undefined;
}
