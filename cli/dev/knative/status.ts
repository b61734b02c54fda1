import { SYSTEM_NAMESPACE } from "../../../shared/install.ts";
import { ApiServerSource, Broker, KnativeService, PingSource, Trigger } from "../../../shared/kube/knative.ts";
import type { Kind } from "../../../shared/kube/objects.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import { timestamp } from "../../../shared/model/values.ts";
import { ALARM_LABEL } from "../../../shared/pass/alarms.ts";
import type { DevContext } from "../cluster.ts";
import { revisionNameOf } from "./revision.ts";
import type { Serving } from "./serving.ts";

/** Marks the install's objects Ready, and gives each Service its address, as Knative's controllers do. */
export async function publishReady({ plane, applier }: DevContext, serving: Serving): Promise<void> {
  const conditions = [{ type: "Ready", status: "True", lastTransitionTime: timestamp(new Date()) }];
  const query = { namespace: SYSTEM_NAMESPACE, labels: `!${ALARM_LABEL}` };
  for (const kind of [KnativeService, Broker, Trigger, PingSource, ApiServerSource] as Kind[]) {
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
