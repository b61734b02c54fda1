import type { Write } from "lull";
import { ConfigMap, type Kind, type Obj } from "lull/kinds";
import { deepFreeze } from "../../../test/support/data.ts";
import { Controller } from "../api.ts";
import { annotated } from "../release/annotations.ts";
import { type ObservedRelease, withRecord } from "../release/observe.ts";
import { withApplies, withOwners } from "../release/progress.ts";
import { nextRevision, type ReleaseRecord } from "../release/record.ts";
import { itemOf, type Rendered, refId, renderOf } from "../release/render.ts";
import { idOf } from "../spec.ts";

export function aRoot(spec: object = { tenancies: [] }, status?: object, generation = 1): Controller {
  const metadata = { namespace: "home", name: "root", uid: "root-uid", resourceVersion: "5", generation };
  return { apiVersion: Controller.apiVersion, kind: Controller.kind, metadata, spec, status } as Controller;
}

const release = { root: aRoot(), recordName: "record", formerHolders: [] };

export function anItem(name: string, kind: Kind<unknown> = ConfigMap, annotations = {}, more = {}): Rendered {
  return itemOf(
    kind as Kind,
    { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name, annotations }, ...more },
    "app",
  );
}

export function unannotated({ body }: Rendered, metadata = {}): Obj {
  return { ...body, metadata: { ...body.metadata, uid: "uid", resourceVersion: "7", ...metadata } };
}

/** The object as the server has it after lull's apply. */
export function applied(
  item: Rendered,
  { revision = 1, run = undefined as string | undefined, fields = {}, status = {}, metadata = {} } = {},
): Obj {
  const managedFields = [{ manager: "lull-tenancy", operation: "Apply", fieldsV1: { "f:data": {}, ...fields } }];
  return {
    ...unannotated({ ...item, body: annotated(item.body, release, { revision }, run) }, { managedFields, ...metadata }),
    status,
  };
}

export function firstRecord(items: Rendered[], more: Partial<ReleaseRecord> = {}): ReleaseRecord {
  return {
    ...nextRevision(aRoot(), undefined, { digest: "digest", render: renderOf(items) }),
    runs: {},
    strangers: {},
    ...more,
  };
}

export function appliedRecord(items: Rendered[], more: Partial<ReleaseRecord> = {}): ReleaseRecord {
  const record = firstRecord(items, { operation: undefined, started: true, installed: true });
  const results = record.render.objects.map((item) => ({
    outcome: "done" as const,
    write: { op: "apply", kind: item.kind, at: { name: item.name }, body: applied(item) } as Write,
    object: applied(item),
  }));
  return { ...withApplies(record, results), strangers: {}, ...more };
}

export function aRelease(
  record: ReleaseRecord | undefined,
  live: Obj[] = [],
  more: Partial<ObservedRelease> = {},
): ObservedRelease {
  const id = idOf("app", "chart");
  const metadata = {
    namespace: "home",
    name: "record",
    uid: "uid",
    resourceVersion: "3",
    labels: { "lull.dev/controller-uid": "root-uid" },
  };
  return deepFreeze({
    ...release,
    id,
    wanted: { ...id, spec: { chartName: "chart" } },
    namespaceState: "active",
    stored: record && { secret: { apiVersion: "v1", kind: "Secret", metadata }, record },
    live: new Map(live.map((object) => [refId({ kind: object as never, name: object.metadata.name }), object])),
    results: [],
    pods: [],
    ...more,
  });
}

/** A release whose record already has the uids of its live objects. */
export function aKnownRelease(
  record: ReleaseRecord,
  live: Obj[],
  more: Partial<ObservedRelease> = {},
): ObservedRelease {
  const release = aRelease(record, live, more);
  return deepFreeze(withRecord(release, withOwners(record, release)));
}
