import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { ALARM_LABEL } from "../../../shared/knative/alarms.ts";
import { KnativeService, WIRING_KINDS } from "../../../shared/knative/kinds.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import { timestamp } from "../../../shared/util/values.ts";
import type { DevContext } from "../cluster.ts";
import { revisionNameOf } from "./revision.ts";
import type { Serving } from "./serving.ts";

/** Marks the install's objects Ready, and gives each Service its address, as Knative's controllers do. */
export async function publishReady({ plane, applier }: DevContext, serving: Serving): Promise<void> {
  const conditions = [{ type: "Ready", status: "True", lastTransitionTime: timestamp(new Date()) }];
  const query = {
    namespace: SYSTEM_NAMESPACE,
    labels: { matchExpressions: [{ key: ALARM_LABEL, operator: "DoesNotExist" }] },
  };
  for (const kind of WIRING_KINDS) {
    for (const object of await applier.read.list(kind, query)) {
      const address = kind === KnativeService && {
        url: serving.get(object.metadata.name).url,
        latestReadyRevisionName: revisionNameOf(object as KnativeService),
      };
      await plane.admin.call({
        method: "PATCH",
        path: `${objectPath(kind, object.metadata)}/status`,
        contentType: "application/merge-patch+json",
        body: { status: { conditions, ...address } },
      });
    }
  }
}
