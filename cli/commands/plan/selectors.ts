import type { Obj } from "../../../shared/kube/objects.ts";
import { getOwn, isRecord } from "../../../shared/util/values.ts";

/** Whether an object matches a field selector. This is for objects that the API server cannot select. */
export function meetsFields(object: Obj, selector = ""): boolean {
  return [...selector.matchAll(/([^,!=]+)(!?)==?((?:\\.|[^,\\])*)/gs)].every(([, path = "", not, text = ""]) => {
    const value = path.split(".").reduce<unknown>((at, step) => (isRecord(at) ? getOwn(at, step) : undefined), object);
    return (String(value ?? "") === text.replace(/\\(.)/gs, "$1")) === !not;
  });
}
