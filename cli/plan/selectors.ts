import type { Obj } from "../../shared/kube/objects.ts";
import { matches, type Requirement } from "../../shared/model/selectors.ts";
import { isRecord, own } from "../../shared/model/values.ts";

/* A list's selectors, for objects that the API server cannot select. */

export function meetsLabels({ metadata }: Obj, selector = ""): boolean {
  const terms = selector.match(/(?:\([^)]*\)|[^,(])+/g) ?? [];
  return matches({ matchExpressions: terms.map((term) => requirementOf(term.trim())) }, metadata.labels);
}

function requirementOf(term: string): Requirement {
  const [, key, operator, values = ""] = /^([^\s!=]+)(!=|==?| in | notin )\(?([^)]*)\)?$/.exec(term) ?? [];
  if (key === undefined)
    return term.startsWith("!") ? { key: term.slice(1), operator: "DoesNotExist" } : { key: term, operator: "Exists" };
  return { key, operator: operator === "!=" || operator === " notin " ? "NotIn" : "In", values: values.split(",") };
}

export function meetsFields(object: Obj, selector = ""): boolean {
  return [...selector.matchAll(/([^,!=]+)(!?)==?((?:\\.|[^,\\])*)/gs)].every(([, path = "", not, text = ""]) => {
    const value = path.split(".").reduce<unknown>((at, step) => (isRecord(at) ? own(at, step) : undefined), object);
    return (String(value ?? "") === text.replace(/\\(.)/gs, "$1")) === !not;
  });
}
