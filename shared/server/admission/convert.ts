import type { Api } from "../../api/crd.ts";
import { groupOf, type Obj, sameKind } from "../../kube/objects.ts";
import { BadRequest, messageOf } from "../../util/errors.ts";
import { makeRoom } from "../../util/garbage.ts";
import { estimateBytes } from "../../util/memory.ts";
import { quote } from "../../util/text.ts";
import { isRecord } from "../../util/values.ts";

export interface ConversionResponse {
  uid: unknown;
  result: { status: "Success" } | { status: "Failure"; message: string };
  convertedObjects?: Obj[];
}

const PIECE_LENGTH = 64 * 1024;
/** Each character of a piece is copied twice as text, and then as bytes. */
const BYTES_TO_SEND = 8;
/** Each object is written out whole. The largest that the API server takes needs 6 MiB as text. */
const MAX_OBJECT_MIB = 8;

/** The response to a ConversionReview. Every version converts by way of the stored one. */
export function convertAll(apis: Api<unknown>[], review: unknown): ConversionResponse {
  const request = isRecord(review) ? review.request : undefined;
  if (!isRecord(request) || typeof request.desiredAPIVersion !== "string" || !Array.isArray(request.objects)) {
    throw new BadRequest("not a ConversionReview: request needs desiredAPIVersion and objects");
  }
  const { uid, desiredAPIVersion, objects } = request;
  if ([uid, ...objects].some((each) => estimateBytes(each) > MAX_OBJECT_MIB * 2 ** 20))
    throw new BadRequest(`the body is too large: one object in it takes over ${MAX_OBJECT_MIB} MiB of memory`, 413);
  try {
    const convertedObjects = objects.map((object) => convert(apis, object, desiredAPIVersion));
    return { uid, result: { status: "Success" }, convertedObjects };
  } catch (error) {
    return { uid, result: { status: "Failure", message: messageOf(error) } };
  }
}

/** Gives the answer's JSON in pieces. In one piece, a long list would be held as text, as bytes and encrypted. */
export function* reviewText({ convertedObjects = [], ...rest }: ConversionResponse): Generator<string> {
  const end = "]}}";
  const response = { ...rest, convertedObjects: [] };
  const empty = JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", response });
  let piece = empty.slice(0, -end.length);
  for (const [index, object] of convertedObjects.entries()) {
    piece += (index > 0 ? "," : "") + JSON.stringify(object);
    if (piece.length < PIECE_LENGTH) continue;
    makeRoom(piece.length * BYTES_TO_SEND);
    yield piece;
    piece = "";
  }
  yield piece + end;
}

function convert(apis: Api<unknown>[], object: Obj, apiVersion: string): Obj {
  const api = apis.find((each) => sameKind(each, object));
  if (!api) throw new Error(`${quote(String(object.kind))} has no other version`);
  const [from, to] = [object.apiVersion, apiVersion].map((wanted) => {
    const older = api.crd.older?.find(({ version }) => `${groupOf(api)}/${version}` === wanted);
    if (!older && wanted !== api.apiVersion) throw new Error(`${api.kind} has no version ${quote(wanted)}`);
    return older;
  });
  if (from === to) return object;
  const stored = from ? from.toStored(object) : object;
  return { ...(to ? to.fromStored(stored) : stored), apiVersion };
}
