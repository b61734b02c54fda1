import { gunzipSync, gzipSync } from "node:zlib";
import {
  controllerReference,
  create,
  metadataOf,
  type Obj,
  patch,
  type Reader,
  Secret,
  sameJson,
  sha256,
  type Write,
} from "../../../shared/index.ts";
import { type Controller, generationOf } from "../api.ts";
import { ReleaseError } from "../failure.ts";
import { idOf, type ListedRelease, type ReleaseId } from "../spec.ts";
import { isSpared } from "./marks.ts";
import { type Ref, type Render, uniqueRefs, without } from "./render.ts";

export type Operation = "install" | "upgrade" | "delete";

/** A render that is not stored yet, and so may not be applied. */
export interface Draft {
  digest: string;
  render: Render;
}

/** All that lull remembers of a release. It is kept in a Secret beside the Controller. */
export interface ReleaseRecord extends Draft {
  revision: number;
  /** The Controller's, when it asked for this revision or for the removal. */
  generation: number;
  /** The Controller's uid at that time. It tells this run's hooks from those that an earlier Controller left behind. */
  runBy?: string;
  /** The entry's, for when the entry is gone. */
  deletionPolicy?: "Orphan";
  /** What is under way, which decides the hooks. */
  operation?: Operation;
  /** Whether anything may have been written to the tenancy. */
  started: boolean;
  /** Whether a revision was Applied, or the objects were taken over. */
  installed: boolean;
  hooksDone: string[];
  /** Kept here, since `hook-failed` deletes the object that shows it. */
  failedHook?: { id: string; message: string };
  /** Every object that any revision may have made, and that has not been pruned. Older records list hooks too. */
  inventory: Ref[];
  /** For each object, the hash of lull's fields just after this revision was applied. A Job that has one has run. */
  hashes: Record<string, string>;
}

export interface Stored {
  secret: Obj;
  record: ReleaseRecord;
}

const TYPE = "lull.dev/release";
const OWNER_LABEL = "lull.dev/controller-uid";
const NAMESPACE_NOTE = "lull.dev/tenancy";
const CHART_NOTE = "lull.dev/chart";
const MAX_RECORD_KIB = 900;

export function recordNameOf(root: Controller, { namespace, chartName, releaseName }: ReleaseId): string {
  return `lull-${sha256([root.metadata.name, namespace, chartName, releaseName].join("/")).slice(0, 16)}`;
}

export async function findRecord(root: Controller, name: string, read: Reader): Promise<Stored | undefined> {
  const found = await read.get(Secret, { namespace: root.metadata.namespace, name });
  if (!found) return undefined;
  const { data = {}, ...secret } = found;
  try {
    const progress = JSON.parse(Buffer.from(data.progress ?? "", "base64").toString());
    const render = JSON.parse(gunzipSync(Buffer.from(data.render ?? "", "base64")).toString());
    // One that an earlier Controller of this name left behind counts in that one's generations.
    return { secret, record: { ...progress, render, ...(!belongsTo(root, secret) && { generation: 0 }) } };
  } catch {
    throw new ReleaseError("RenderFailed", `Secret ${name} is no readable release record: delete it to start afresh`);
  }
}

/** Every release that has a record. */
export function listRecorded(root: Controller, read: Reader): Promise<ReleaseId[]> {
  const query = { namespace: root.metadata.namespace, labels: { matchLabels: { [OWNER_LABEL]: root.metadata.uid } } };
  return read.list(metadataOf(Secret), query, ({ metadata: { name, annotations = {} } }) => {
    const id = idOf(annotations[NAMESPACE_NOTE] ?? "", annotations[CHART_NOTE] ?? "");
    return recordNameOf(root, id) === name ? id : undefined;
  });
}

export function nextRevision(root: Controller, old: ReleaseRecord | undefined, draft: Draft): ReleaseRecord {
  const { started = false, installed = false, inventory = [] } = old ?? {};
  return {
    ...draft,
    revision: (old?.revision ?? 0) + 1,
    generation: generationOf(root),
    runBy: root.metadata.uid,
    operation: installed ? "upgrade" : "install",
    started,
    installed,
    hooksDone: [],
    inventory: uniqueRefs([...without(inventory, old ? keptBy(old.render) : []), ...draft.render.objects]),
    hashes: {},
  };
}

/** What the chart wants left in place, whatever has become of the live objects' annotations. */
export function keptBy({ objects }: Render): Ref[] {
  return objects.filter((item) => isSpared(item, item.body));
}

export function withPolicy(record: ReleaseRecord, { deletionPolicy }: ListedRelease): ReleaseRecord {
  return { ...record, deletionPolicy: deletionPolicy === "Orphan" ? deletionPolicy : undefined };
}

/** Lost templates or a dropped value can leave a render empty. That is no order to delete a whole release. */
export function checkNotEmptied(old: ReleaseRecord | undefined, { render }: ReleaseRecord): void {
  if (old?.started && old.render.objects.length > 0 && render.objects.length === 0)
    throw new ReleaseError("RenderFailed", "the chart now renders no objects: to remove the release, remove its entry");
}

export function checkSize(record: ReleaseRecord): void {
  const hashes = record.inventory.length * 128;
  const kib = Math.ceil((packRender(record).length + packProgress(record).length + hashes) / 1024);
  if (kib > MAX_RECORD_KIB)
    throw new ReleaseError(
      "RenderFailed",
      `the release's record would be ${kib} KiB, and at most ${MAX_RECORD_KIB} fit`,
    );
}

export function isSaved(root: Controller, { secret, record }: Stored, next: ReleaseRecord): boolean {
  return belongsTo(root, secret) && sameJson(record, next);
}

/** Stale if the record has changed since it was read, even if there is nothing new to store. */
export function save(root: Controller, id: ReleaseId, stored: Stored | undefined, next: ReleaseRecord): Write {
  const data = {
    progress: packProgress(next).toString("base64"),
    ...(next.render !== stored?.record.render && { render: packRender(next).toString("base64") }),
  };
  const ownership = {
    labels: { [OWNER_LABEL]: root.metadata.uid ?? "" },
    // Blocking would take a right on the Controller's finalizers, which an applier has no other use for.
    ownerReferences: [{ ...controllerReference(root), blockOwnerDeletion: undefined }],
  };
  if (stored)
    return patch(Secret, stored.secret, { data, ...(!belongsTo(root, stored.secret) && { metadata: ownership }) });
  const annotations = { [NAMESPACE_NOTE]: id.namespace, [CHART_NOTE]: id.label };
  const metadata = { namespace: root.metadata.namespace, name: recordNameOf(root, id), annotations, ...ownership };
  return create(Secret, { apiVersion: Secret.apiVersion, kind: Secret.kind, metadata, type: TYPE, data });
}

export function belongsTo(root: Controller, { metadata }: Obj): boolean {
  return metadata.labels?.[OWNER_LABEL] === root.metadata.uid;
}

function packProgress({ render: _, ...progress }: ReleaseRecord): Buffer {
  return Buffer.from(JSON.stringify(progress));
}

function packRender({ render }: ReleaseRecord): Buffer {
  return gzipSync(JSON.stringify(render));
}
