import { type Api, isApi } from "../api.ts";
import type { FunctionDef, Operation, Rule } from "../define.ts";
import { rootKinds } from "../events/keys.ts";
import { isWatchable } from "../kube/knative.ts";
import type { Kind } from "../kube/objects.ts";
import { groupBy } from "../model/values.ts";

export type Phase = "mutate" | "validate";

/** One webhook: one function's rules for one kind, in one phase. */
export interface Hook {
  /** The webhook's name, and the last segment of its path. */
  name: string;
  phase: Phase;
  functionName: string;
  kind: Kind<unknown>;
  on: Operation[];
  rules: Rule[];
  /** Knative cannot watch this root kind, so admission tells the function of each change. */
  wakes: boolean;
}

const OPERATIONS: Operation[] = ["CREATE", "UPDATE", "DELETE"];

/** Mutating hooks come first, as they do in the API server. */
export function hooksOf(functions: FunctionDef[]): Hook[] {
  return (["mutate", "validate"] as const).flatMap((phase) => functions.flatMap((fn) => hooksIn(fn, phase)));
}

function hooksIn(fn: FunctionDef, phase: Phase): Hook[] {
  const rules = groupBy(fn.admission?.filter((rule) => rule[phase]) ?? [], ({ kind }) => kind.kind);
  const unwatched = phase === "validate" ? rootKinds(fn).filter((kind) => isApi(kind) && !isWatchable(kind)) : [];
  const kinds = new Map(
    [...unwatched, ...[...rules.values()].flat().map(({ kind }) => kind)].map((kind) => [kind.kind, kind]),
  );
  return [...kinds.values()].map((kind) => {
    const own = rules.get(kind.kind) ?? [];
    const wakes = unwatched.some((each) => each.kind === kind.kind);
    const asked = OPERATIONS.filter((operation) => wakes || own.some(({ on }) => on.includes(operation)));
    const on = asked.filter((operation) => phase === "validate" || operation !== "DELETE");
    return { name: `${kind.plural}.${fn.name}.lull.dev`, phase, functionName: fn.name, kind, on, rules: own, wakes };
  });
}

export function apisOf(fn: FunctionDef): Api<unknown>[] {
  return [...rootKinds(fn).filter(isApi), ...(fn.apis ?? [])];
}

/** The custom kinds that have an older version. */
export function convertedApis(functions: FunctionDef[]): Api<unknown>[] {
  return functions.flatMap(apisOf).filter(({ crd }) => crd.older?.length);
}
