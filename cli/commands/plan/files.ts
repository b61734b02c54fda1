import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { isApi, validateSchema } from "../../../shared/api/crd.ts";
import { apisOf } from "../../../shared/api/define.ts";
import { ApiError, hasCode, isRefusal } from "../../../shared/kube/errors.ts";
import { Secret } from "../../../shared/kube/kinds.ts";
import { type Kind, keyOf, keyText, type Obj, placeOf, sameKind, versionOf } from "../../../shared/kube/objects.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import type { Call } from "../../../shared/kube/rest.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { messageOf } from "../../../shared/util/errors.ts";
import { jsonIn, mergePatch } from "../../../shared/util/json.ts";
import { quote } from "../../../shared/util/text.ts";
import { sameJson } from "../../../shared/util/values.ts";
import { FUNCTIONS } from "../../registry.ts";
import { parseObjects } from "../../yaml.ts";
import type { Connection } from "../cluster/connect.ts";
import { plain } from "../cluster/print.ts";
import { withRemovals } from "./json.ts";
import { asNew, type Overlay } from "./overlay.ts";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const OBJECTS_AT_ONCE = 8;
const APIS = FUNCTIONS.flatMap(apisOf);

export async function readFiles(paths: string[]): Promise<Obj[]> {
  const files = await mapLimit(paths, 1, async (path) => {
    const source = path === "-" ? "standard input" : path;
    const content = await text(path === "-" ? process.stdin : createReadStream(path)).catch((error) => {
      throw new Error(`cannot read ${source}: ${messageOf(error)}`);
    });
    const objects = parseObjects(content, source);
    if (objects.length === 0) throw new Error(`${source} holds no object`);
    return objects;
  });
  return files.flat();
}

/** Lays each object over the cluster as the API server would store it after `kubectl apply`, and gives the warnings. */
export async function layOver(given: Obj[], connection: Connection, overlay: Overlay): Promise<string[]> {
  const tried = await mapLimit(given, OBJECTS_AT_ONCE, (object) => tryApply(inStoredVersion(object), connection));
  for (const { kind, object } of tried) overlay.put(kind, object.metadata, object, object).before = object;
  return tried.flatMap(({ warning }) => warning ?? []);
}

function inStoredVersion(object: Obj): Obj {
  const api = APIS.find((each) => sameKind(each, object));
  const older = api?.crd.older?.find(({ version }) => version === versionOf(object));
  return api && older ? { ...older.toStored(object), apiVersion: api.apiVersion } : object;
}

async function tryApply(
  given: Obj,
  connection: Connection,
): Promise<{ kind: Kind<unknown>; object: Obj; warning?: string }> {
  const { read, rest } = connection;
  const api = APIS.find(({ apiVersion, kind }) => apiVersion === given.apiVersion && kind === given.kind);
  const kind: Kind<unknown> | undefined = api ?? (await read.discover(given.apiVersion, given.kind));
  if (!kind) throw new Error(`the cluster has no kind ${quote(given.kind)} in ${quote(given.apiVersion)}`);
  const wanted = wishOf(given, kind.namespaced ? given.metadata.namespace || connection.namespace : undefined);
  const name = plain(keyText(keyOf(wanted)));
  const live = await read.get(kind as Kind, placeOf(wanted));
  let call: Call | undefined;
  try {
    call = dryApply(kind, wanted, live);
    const answer = await rest.call<Obj>(call);
    return { kind, object: live ? answer : asNew(answer, new Date()) };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The server's reasons quote what it was sent.
    const reason = sameKind(kind, Secret) ? `the API server answered ${error.code}` : plain(error.message);
    // The dry run fails if the namespace, the CRD or a parent does not exist yet, or if the user may only read.
    if (!call || !hasCode(error, 403, 404))
      throw new Error(isRefusal(error, false) ? `${name} is not valid: ${reason}` : `${name}: ${reason}`);
    const object = guessApplied(call.body, live);
    const [fault] = isApi(kind) ? await validateSchema(kind, object) : [];
    if (fault) throw new Error(`${name} is not valid: ${plain(fault)}`);
    return { kind, object, warning: error.code === 403 ? `${name} would be refused now: ${reason}` : undefined };
  }
}

/** Keeps the fields that a user can set. The output of `kubectl get` also has the server's own. */
function wishOf({ metadata, status: _status, ...rest }: Obj, namespace: string | undefined): Obj {
  const { name, labels, annotations, finalizers, ownerReferences } = metadata;
  const own = annotations && mergePatch(annotations, { [LAST_APPLIED]: null });
  const marks = mergePatch({}, { labels, annotations: own });
  return { ...rest, metadata: { name, namespace, finalizers, ownerReferences, ...(marks as object) } };
}

/** Applies in the mode that the object was last applied in, so that a field removed from the file is removed. */
function dryApply(kind: Kind<unknown>, wanted: Obj, live: Obj | undefined): Call {
  const call = { method: "PATCH", path: objectPath(kind, placeOf(wanted)) } as const;
  const query = { dryRun: "All", fieldValidation: "Strict" };
  const last = jsonIn(live?.metadata.annotations?.[LAST_APPLIED] ?? "") as Obj | null | undefined;
  if (last?.metadata) {
    // kubectl always sends an annotation of its own, so it never removes the others as a whole.
    const annotated = { ...wanted, metadata: { annotations: {}, ...wanted.metadata } };
    const body = withRemovals(annotated, wishOf(last, wanted.metadata.namespace));
    return { ...call, query, contentType: "application/merge-patch+json", body };
  }
  const applier = live?.metadata.managedFields?.find(
    ({ operation, subresource }) => operation === "Apply" && !subresource,
  );
  return {
    ...call,
    query: { ...query, force: "true", fieldManager: applier?.manager ?? "kubectl" },
    contentType: "application/apply-patch+yaml",
    body: wanted,
  };
}

/** Computes the applied object locally, for when the API server refuses a dry run. */
function guessApplied(body: unknown, live: Obj | undefined): Obj {
  const object = mergePatch(live, body) as Obj;
  if (!live) return asNew(object, new Date());
  const generation = (live.metadata.generation ?? 0) + (sameJson(object.spec, live.spec) ? 0 : 1);
  return { ...object, metadata: { ...object.metadata, generation } };
}
