import type { Api } from "../../api/crd.ts";
import { groupOf, type Obj, sameKind } from "../../kube/objects.ts";
import { BadRequest, messageOf } from "../../util/errors.ts";
import { quote } from "../../util/text.ts";
import { isRecord } from "../../util/values.ts";

/** The response to a ConversionReview. Every version converts by way of the stored one. */
export function convertAll(apis: Api<unknown>[], review: unknown): object {
  const request = isRecord(review) ? review.request : undefined;
  if (!isRecord(request) || typeof request.desiredAPIVersion !== "string" || !Array.isArray(request.objects)) {
    throw new BadRequest("not a ConversionReview: request needs desiredAPIVersion and objects");
  }
  const { uid, desiredAPIVersion, objects } = request;
  try {
    const convertedObjects = objects.map((object) => convert(apis, object, desiredAPIVersion));
    return { uid, result: { status: "Success" }, convertedObjects };
  } catch (error) {
    return { uid, result: { status: "Failure", message: messageOf(error) } };
  }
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
