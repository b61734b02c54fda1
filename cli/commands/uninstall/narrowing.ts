import { patch } from "../../../shared/api/writes.ts";
import { ApiServerSource } from "../../../shared/knative/kinds.ts";
import {
  ClusterRole,
  Deployment,
  MutatingWebhookConfiguration,
  Role,
  ValidatingWebhookConfiguration,
} from "../../../shared/kube/kinds.ts";
import { removalSteps } from "../../../shared/kube/kubectl.ts";
import { getEach } from "../../../shared/kube/lookup.ts";
import { type Kind, type Obj, placeOf, sameType } from "../../../shared/kube/objects.ts";
import { SERVED_FUNCTIONS } from "../../../shared/server/admission/names.ts";
import { isWebhookOf } from "../../../shared/server/admission/webhooks.ts";
import { sameJson } from "../../../shared/util/values.ts";
import { namesakeOf } from "./scope.ts";
import type { Removal, Step } from "./steps.ts";

/* These steps take out of a shared object only what the functions that go had put in. All else stays as it is stored. */

interface Change<T> {
  /** The names of the functions that go. */
  going: string[];
  /** The object in the manifests with those functions, and without. */
  before: T;
  after: T;
}

/** Makes a step for one kind. `stepsFor` gives a JSON Patch, which is empty if nothing is left to take out. */
function narrowing<T extends Obj>(
  kind: Kind<T>,
  what: string,
  stepsFor: (stored: T, change: Change<T>) => object[],
): Step {
  return async (read, { functions, shared }) => {
    const wanted = (shared?.after ?? []).filter((each) => sameType(kind, each)) as T[];
    return getEach(wanted, async (after): Promise<Removal | undefined> => {
      const stored = await read.get(kind, placeOf(after));
      const before = namesakeOf(after, shared?.before ?? []) ?? after;
      const steps = stored ? stepsFor(stored, { going: functions.map(({ name }) => name), before, after }) : [];
      return stored && steps.length > 0
        ? { action: `remove ${what} from`, write: patch<Obj>(kind, stored, steps) }
        : undefined;
    });
  };
}

export const narrowWebhooks: Step[] = [MutatingWebhookConfiguration, ValidatingWebhookConfiguration].map((kind) =>
  narrowing<ValidatingWebhookConfiguration>(kind, "webhooks", ({ webhooks = [] }, { going }) =>
    removalSteps("/webhooks", webhooks, ({ name }) => going.some((fn) => isWebhookOf(fn, name))),
  ),
);

export const narrowSources: Step = narrowing(ApiServerSource, "watches", ({ spec }, { before, after }) => {
  const isIn = (source: ApiServerSource, watched: object): boolean =>
    source.spec.resources.some((each) => sameJson(each, watched));
  return removalSteps("/spec/resources", spec.resources, ({ apiVersion, kind, selector }) => {
    const watched = { apiVersion, kind, selector };
    // A function that stays may need some objects of a kind that the source watches whole.
    const isWider = !selector && after.spec.resources.some((each) => sameType(each, watched));
    return isIn(before, watched) && !isIn(after, watched) && !isWider;
  });
});

/** The admission server would go on looking after the functions' CRDs, which it is about to lose its rights to. */
export const narrowAdmission: Step = narrowing(Deployment, "functions", ({ spec }, { going }) =>
  (spec?.template.spec?.containers[0]?.env ?? []).flatMap(({ name, value = "" }, i) => {
    const served = name === SERVED_FUNCTIONS.name ? SERVED_FUNCTIONS.parse(value) : [];
    const rest = served.filter((each) => !going.includes(each));
    const path = `/spec/template/spec/containers/0/env/${i}/value`;
    return rest.length < served.length ? [{ op: "replace", path, value: rest.join(",") }] : [];
  }),
);

export const narrowRights: Step[] = [ClusterRole, Role].map((kind) =>
  narrowing<Role>(kind, "rights", ({ rules = [] }, { before, after }) => {
    const narrowed = rules.flatMap((rule) => {
      const [group = ""] = rule.apiGroups ?? [];
      const resources = rule.resources?.filter((each) => !covers(before, group, each) || covers(after, group, each));
      return resources?.length === 0 ? [] : [{ ...rule, resources }];
    });
    return sameJson(narrowed, rules) ? [] : [{ op: "replace", path: "/rules", value: narrowed }];
  }),
);

function covers({ rules = [] }: Role, group: string, resource: string): boolean {
  return rules.some(({ apiGroups, resources }) => apiGroups?.includes(group) && resources?.includes(resource));
}
