import { gunzipSync, gzipSync } from "node:zlib";
import { type Context, create, Forbidden, patch, type Reader, removeUnchanged, util, type Write } from "lull";
import { controllerReference, isRestored, metadataOf, type Obj, Secret, uidOf, withLabelKeys } from "lull/kinds";
import { applierOf, type Controller, generationOf } from "../api.ts";
import { applierStateOf } from "../applier.ts";
import { type Allowance, Budget, MAX_TENANCY_MIB, memoryOf } from "../budget.ts";
import { ReleaseError } from "../failure.ts";
import { idOf, type Origin, type Release, type ReleaseId } from "../spec.ts";
import { isSpared } from "./annotations.ts";
import { type Ref, type Render, uniqueRefs, without } from "./render.ts";

/** All that lull remembers of a release. It is kept in a Secret beside the Controller. */
export interface ReleaseRecord {
  /** The hash of the chart, values and settings that gave `render`. */
  digest: string;
  render: Render;
  revision: number;
  /** The Controller's generation when it asked for this revision or for the removal. */
  generation: number;
  /** Keeps that generation once another Controller of the name, such as a restored one, has the record. */
  askedIn?: number;
  /** The Controller's uid at that time. It tells this run's hooks from those that an earlier Controller left behind. */
  runBy?: string;
  /** A copy of the entry's policy, which is needed once the entry is gone. */
  deletionPolicy?: "Orphan";
  /** A copy of the release's origin, which is needed once the entry or the tenancy is gone. */
  origin?: Origin;
  /** The last turn of a staged rollout that wrote the record, and what it did. */
  turn?: { ticket: string; is: "upgraded" | "rolledBack" | "ended" };
  /** The render to roll back to, compressed and in base64. It is kept until the tenancy is ready. */
  lastReady?: { digest: string; packed: string };
  /** The operation that is under way. It decides which hooks run. */
  operation?: "install" | "upgrade" | "delete";
  /** Whether anything may have been written to the tenancy. */
  started: boolean;
  /** Whether a revision was Applied, or the objects were taken over. */
  installed: boolean;
  hooksDone: string[];
  /** The record keeps a hook's failure, since `hook-failed` deletes the object that shows it. */
  failedHook?: { id: string; message: string };
  /** Every object that any revision may have made, and that has not been pruned. Older records list hooks too. */
  inventory: Ref[];
  /** For each object, the hash of lull's fields just after this revision was applied. A Job that has one has run. */
  hashes: Record<string, string>;
  /** The uid of each object and hook that the release holds. An earlier lull stored none. */
  uids?: ById;
  /** For each of those that a hook made, the hook's run. */
  runs?: ById;
  /** The uid of each object that was found in the way. Marks that it gets later do not make it the release's. */
  strangers?: ById;
  /**
   * It is set while the release is adopted from Helm. `uid` is that of the Secret with Helm's last revision, and
   * `differs` says that the entry asks for another chart or other values than that revision has.
   */
  fromHelm?: { uid: string; differs?: boolean };
  /** It is set for the revision that took over from multi-tenancy-operator. `changed` has the objects with accepted changes. */
  fromOperator?: { changed: string[] };
  /** Whether the operator made the release, so that a chart of Helm 2's gets the operator's built-in values. */
  helm2?: boolean;
}

/** A text for each of some objects, by `refId`. */
export type ById = Record<string, string | undefined>;

export interface StoredRecord {
  secret: Obj;
  record: ReleaseRecord;
}

const TYPE = "lull.dev/release";
const OWNER_LABEL = "lull.dev/controller-uid";
const NAMESPACE_ANNOTATION = "lull.dev/tenancy";
const CHART_ANNOTATION = "lull.dev/chart";
const MAX_RECORD_KIB = 900;
const BYTES_FOR_HASH_AND_UID = 224;

export function recordNameOf(root: Controller, { namespace, chartName, releaseName }: ReleaseId): string {
  return `lull-${util.sha256([root.metadata.name, namespace, chartName, releaseName].join("/")).slice(0, 16)}`;
}

export async function findRecord(
  root: Controller,
  name: string,
  read: Reader,
  allowance: Allowance = new Budget().allowanceOf("", name),
): Promise<StoredRecord | undefined> {
  const found = await read.as(applierOf(root)).get(Secret, { namespace: root.metadata.namespace, name });
  if (!found) return undefined;
  const { data = {}, ...secret } = found;
  const render = unpackRender(data.render ?? "", name, allowance);
  try {
    const progress = JSON.parse(Buffer.from(data.progress ?? "", "base64").toString());
    if (progress.lastReady) progress.lastReady.packed = data.lastReady ?? "";
    // A record that an earlier Controller of this name left behind has that one's generation, which means nothing now.
    const inherited = !belongsTo(root, secret) && { generation: 0, askedIn: progress.askedIn ?? progress.generation };
    return { secret, record: { ...progress, render, ...inherited } };
  } catch {
    throw unreadable(name);
  }
}

/** Opens a render from the record of this name. */
export function unpackRender(packed: string, name: string, allowance: Allowance): Render {
  try {
    const json = gunzipSync(Buffer.from(packed, "base64"), { maxOutputLength: allowance.room() });
    allowance.take(memoryOf(json));
    return JSON.parse(json.toString());
  } catch (error) {
    if (error instanceof RangeError || error instanceof ReleaseError) {
      const limit = `the ${MAX_TENANCY_MIB} MiB that a tenancy's renders share`;
      throw new ReleaseError("RenderFailed", `Secret ${name} unpacks to more than is left of ${limit}`);
    }
    throw unreadable(name);
  }
}

function unreadable(name: string): ReleaseError {
  return new ReleaseError("RenderFailed", `Secret ${name} is no readable release record: delete it to start afresh`);
}

/** Lists the releases that have a record. It gives undefined if the applier may not list Secrets. */
export async function listRecorded(root: Controller, ctx: Context): Promise<ReleaseId[] | undefined> {
  if ((await applierStateOf(root, ctx)) === "refused") return undefined;
  // Restored records have the uid of the Controller that was backed up.
  const labels = isRestored(root) ? withLabelKeys(OWNER_LABEL) : { matchLabels: { [OWNER_LABEL]: uidOf(root) } };
  const pick = ({ metadata: { name, annotations = {} } }: Obj): ReleaseId | undefined => {
    const id = idOf(annotations[NAMESPACE_ANNOTATION] ?? "", annotations[CHART_ANNOTATION] ?? "");
    return recordNameOf(root, id) === name ? id : undefined;
  };
  try {
    return await ctx.read
      .as(applierOf(root))
      .list(metadataOf(Secret), { namespace: root.metadata.namespace, labels }, pick);
  } catch (error) {
    if (error instanceof Forbidden) return undefined;
    throw error;
  }
}

export function nextRevision(
  root: Controller,
  old: ReleaseRecord | undefined,
  draft: Pick<ReleaseRecord, "digest" | "render">,
): ReleaseRecord {
  const { started = false, installed = false, inventory = [], hashes = {}, uids, runs, strangers } = old ?? {};
  // An earlier lull's record shows only by its hashes which names the release holds.
  const held = Object.fromEntries(Object.keys(hashes).map((id) => [id, ""]));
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
    uids: { ...held, ...uids },
    runs,
    strangers,
    ...(started && old?.fromHelm && { fromHelm: { uid: old.fromHelm.uid } }),
    ...(started && old?.helm2 && { helm2: true }),
  };
}

/** Lists the objects that the chart asks to keep, even if someone has removed the live objects' annotations. */
export function keptBy({ objects }: Render): Ref[] {
  return objects.filter(isSpared);
}

export function withPolicy(record: ReleaseRecord, { spec: { deletionPolicy }, origin }: Release): ReleaseRecord {
  return { ...record, origin, deletionPolicy: deletionPolicy === "Orphan" ? deletionPolicy : undefined };
}

/** Refuses a render that has become empty. Lost templates or a dropped value are no request to delete a release. */
export function checkNotEmptied(old: ReleaseRecord | undefined, { render }: ReleaseRecord): void {
  if (old?.started && old.render.objects.length > 0 && render.objects.length === 0)
    throw new ReleaseError("RenderFailed", "the chart now renders no objects: to remove the release, remove its entry");
}

/** Says by how much a record is too large to store, if it is. */
export function oversizeOf(record: ReleaseRecord): string | undefined {
  const toCome = record.inventory.length * BYTES_FOR_HASH_AND_UID;
  const renders = packRender(record).length + Buffer.byteLength(record.lastReady?.packed ?? "", "base64");
  const kib = Math.ceil((renders + packProgress({ ...record, uids: {} }).length + toCome) / 1024);
  return kib > MAX_RECORD_KIB
    ? `the release's record would be ${kib} KiB, and at most ${MAX_RECORD_KIB} fit`
    : undefined;
}

export function checkSize(record: ReleaseRecord, allowance: Allowance): void {
  const oversize = oversizeOf(record);
  if (oversize) throw new ReleaseError("RenderFailed", oversize);
  allowance.take(memoryOf(Buffer.from(JSON.stringify(record.render))), true);
}

export function isSaved(root: Controller, { secret, record }: StoredRecord, next: ReleaseRecord): boolean {
  return belongsTo(root, secret) && util.sameJson(record, next);
}

/** Plans the write that stores a record. It is stale if the Secret has changed, even with nothing new to store. */
export function save(root: Controller, id: ReleaseId, stored: StoredRecord | undefined, next: ReleaseRecord): Write {
  const isNewRender = next.render !== stored?.record.render;
  // A chart with random values gives another render at each try.
  const intent = isNewRender ? `store revision ${next.revision} of ${next.digest}` : undefined;
  const data = {
    progress: packProgress(next).toString("base64"),
    ...(isNewRender && { render: packRender(next).toString("base64") }),
  };
  const packed = next.lastReady?.packed;
  const lastReady = packed === stored?.record.lastReady?.packed ? {} : { lastReady: packed ?? null };
  const ownership = {
    labels: { [OWNER_LABEL]: uidOf(root) },
    // To block deletion, the applier would need RBAC on the Controller's finalizers.
    ownerReferences: [{ ...controllerReference(root), blockOwnerDeletion: undefined }],
  };
  if (stored) {
    const body = { data: { ...data, ...lastReady }, ...(!belongsTo(root, stored.secret) && { metadata: ownership }) };
    return { ...patch(Secret, stored.secret, body), fence: true, intent };
  }
  const annotations = { [NAMESPACE_ANNOTATION]: id.namespace, [CHART_ANNOTATION]: id.label };
  const metadata = { namespace: root.metadata.namespace, name: recordNameOf(root, id), annotations, ...ownership };
  return {
    ...create(Secret, { apiVersion: Secret.apiVersion, kind: Secret.kind, metadata, type: TYPE, data }),
    intent,
  };
}

export function deleteRecord({ secret }: StoredRecord, reason: string): Write {
  return removeUnchanged(Secret, secret, reason);
}

export function belongsTo(root: Controller, { metadata }: Obj): boolean {
  return metadata.labels?.[OWNER_LABEL] === root.metadata.uid;
}

function packProgress({ render: _, lastReady, ...progress }: ReleaseRecord): Buffer {
  return Buffer.from(JSON.stringify({ ...progress, lastReady: lastReady && { digest: lastReady.digest } }));
}

export function packRender({ render }: ReleaseRecord): Buffer {
  return gzipSync(JSON.stringify(render));
}
